"""Read a benchmark's page images from tar archives, at the offsets that the rows of its `manifest.jsonl` give."""

from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import PageImage
from parseproof.storage.hashes import hash_bytes


def read_image(manifest: Path, page: PageImage) -> bytes:
    """Return the encoded image of `page`. Raises `UserError` if its SHA-256 does not match."""
    archive = manifest.parent / page.archive
    remedy = f"Delete {manifest.parent}, and run the command again."
    try:
        with archive.open("rb") as file:
            file.seek(page.offset)
            data = file.read(page.length)
    except OSError as error:
        raise UserError(f"Cannot read {archive}: {error.strerror}. {remedy}") from error
    if hash_bytes(data) != page.sha256:
        raise UserError(f"{archive} has changed: the image of {page.key} no longer has its SHA-256. {remedy}")
    return data
