"""Hash the local files, such as scripts, that a model's command line names.

The hashes join the model's identity, which keys the response cache, so editing such a file invalidates its responses.
"""

from collections.abc import Sequence
from pathlib import Path

from parseproof.formats.replies import COMMAND_FILES_KEY
from parseproof.storage.hashes import hash_file


def hash_command_files(names: Sequence[str], directory: str = ".") -> dict[str, dict[str, str]]:
    """Return the identity fields for `names`, which are relative to `directory`. With no names, there are none."""
    return {COMMAND_FILES_KEY: {name: hash_file(Path(directory, name)) for name in names}} if names else {}
