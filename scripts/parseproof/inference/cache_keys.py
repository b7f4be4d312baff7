"""Computes every key of the response cache, which stores responses in append-only files called journals.

The literals in this module are a stored format: changing one makes users repeat requests that they have paid for.
"""

from typing import Any

from parseproof.formats.pages import PrunedPdf
from parseproof.inference.requests import ChatRequest
from parseproof.storage.hashes import hash_bytes, hash_value


def compute_model_key(identity: dict[str, Any]) -> str:
    """Return a model's journal directory name. `identity` has the versions and settings that affect responses."""
    return hash_value(identity)[:16]


def compute_address_key(address: str) -> str:
    """Return the part of a journal file's name that identifies `address`. It is hashed: a URL can hold an API key.

    `address` is an endpoint's URL, a custom parser's directory, or empty for other models.
    """
    return hash_value(address)[:8]


def compute_chat_key(request: ChatRequest, image_sha256: str) -> str:
    fields = {
        "prompt": request.prompt,
        "image_first": request.image_first,
        "sampling": request.sampling,
        "system": request.system,
        "attempt": request.attempt,
    }
    return hash_value([fields, image_sha256])


def compute_program_key(function: str, arguments: tuple[Any, ...], file_data: bytes, suffix: str) -> str:
    """Return the key of calling `function`, a "module:function" string, on a page file.

    The file has the content `file_data` and the extension `suffix`.
    """
    # A `PrunedPdf` is a page without the other pages' objects. Release 0.3 hashed the unpruned file, so this does too.
    file_sha256 = file_data.unpruned_sha256 if isinstance(file_data, PrunedPdf) else hash_bytes(file_data)
    return hash_value([function, arguments, file_sha256, suffix])
