"""Name the files of a conversion (a run of `parseproof convert`), and detect changes to its outputs.

Imports no third-party package, because the workflow's rules import it.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from parseproof.storage.hashes import hash_value

# Inside the output directory. It contains the cached responses and the workflow's state.
WORKING_DIRECTORY = ".parseproof"

# The remaining paths are relative to the working directory.
LISTING_PATH_TEMPLATE = "resources/listings/{digest}.jsonl"  # one job's input files; `digest` is this file's hash
RESULTS = "results/conversion"
CONVERSION = f"{RESULTS}/conversion.json"  # the conversion's summary
RECORDS_DIRECTORY = f"{RESULTS}/documents"  # each document's stored result
OUTPUT_MANIFEST = "written.jsonl"  # the list of the files that parseproof wrote to the output directory


def get_report_image_name(source_sha256: str, page: int) -> str:
    """Return the file name of a page's thumbnail in the report's directory."""
    return f"image-{source_sha256[:20]}-{page}.jpg"


def write_output_index(index: Path, paths: Iterable[Path]) -> str:
    """Write the list `paths` to the file `index`, and return their fingerprint.

    `paths` are files that a job wrote but no Snakemake rule declares as outputs, so only the fingerprint detects
    their changes.
    """
    index.write_text(json.dumps(sorted(map(str, paths)), indent=0), encoding="utf-8")
    return compute_output_fingerprint(index)


def compute_output_fingerprint(index: str | Path) -> str:
    """Return a hash that changes when a file listed in `index` is deleted or rewritten."""
    return hash_value([_get_size_and_mtime(path) for path in json.loads(Path(index).read_bytes())])


def _get_size_and_mtime(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        stat_result = os.lstat(path)
        return stat_result.st_size, stat_result.st_mtime_ns
    return None
