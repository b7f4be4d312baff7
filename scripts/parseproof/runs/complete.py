"""Write `complete.json`, which lists the output hashes of a run once all of its configured modes are scored.

A run is one model on one dataset. Its directory has a subdirectory for each mode (a named set of requests per page).
"""

from pathlib import Path

from parseproof.formats.receipts import Completion
from parseproof.formats.run_files import RUN_FILES, list_output_files
from parseproof.storage import write_json
from parseproof.storage.hashes import hash_file


def write_completion(scores: list[Path], complete: Path) -> None:
    """Write the output hashes to `complete`, the path of `complete.json`. `scores` has each mode's score directory."""
    run_directory = complete.parent
    shared_files = [run_directory / name for name in RUN_FILES]  # common to all modes
    paths = [*shared_files, *(path for score_directory in scores for path in list_output_files(score_directory.parent))]
    outputs = {path.relative_to(run_directory).as_posix(): hash_file(path) for path in paths if path.is_file()}
    write_json(complete, Completion(outputs=outputs))
