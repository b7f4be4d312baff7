"""The names of the files of a run: one model's results on one benchmark. Standard library only.

A receipt is the JSON record of file hashes and settings that each workflow step writes last.
"""

from collections.abc import Mapping
from pathlib import Path

PUBLISHED_PREFIX = "published:"  # `published:NAME` is a model that imports a leaderboard row's published predictions
# The files that all of a run's modes share: its settings, its page images' records, and the whole-page responses.
RUN_FILES = ("contract.json", "inputs.jsonl", "direct.jsonl.gz")
PREVIEW_NAMES_FILE = "names.json"  # in a directory of preview images, it maps page keys to file names

# The files that each mode (a parser strategy, such as `single` or `double`) has, by their Snakemake output name.
MODE_FILES = {
    "failures": "failures.jsonl",
    "cost": "cost.json",
    "crops": "crop_predictions.jsonl",  # the responses for cropped tables and charts
    "detections": "detection_predictions.jsonl.gz",  # the responses that have only layout boxes
}


def is_receipt(path: Path) -> bool:
    return path.name.endswith("receipt.json") or (path.parent.name == "receipts" and path.suffix == ".json")


def find_receipt_path(outputs: Mapping[str, object]) -> Path:
    """Return a job's output named `receipt`, or else `receipt.json` in the first output directory."""
    return Path(str(outputs.get("receipt") or f"{next(iter(outputs.values()))}/receipt.json"))


def list_output_files(directory: Path) -> list[Path]:
    """List the files under `directory`, except receipts, which contain timestamps, and Snakemake's hidden files."""
    return [path for path in sorted(directory.rglob("[!.]*")) if path.is_file() and not is_receipt(path)]
