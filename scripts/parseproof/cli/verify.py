"""Check the files of the runs under a directory against their recorded hashes, and recompute their aggregate scores."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from parseproof.errors import UserError, escape_control_characters
from parseproof.runs.verify import verify_directory


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, help="results/, a run, a score directory or an unpacked bundle")


def main(arguments: Namespace) -> None:
    verify_and_report(
        arguments.directory, remedy="Replace them with the original files, or rerun the command that made them."
    )


def verify_and_report(directory: Path, remedy: str) -> None:
    """Print the result of verifying `directory`. If a file fails, raise a `UserError` that ends with `remedy`."""
    result = verify_directory(directory)
    for path, error in sorted(result.errors.items()):
        print(escape_control_characters(f"{directory / os.path.relpath(path, directory.resolve())} {error}"))
    if result.errors:
        raise UserError(f"Files that failed verification: {len(result.errors)}. {remedy}")
    # A receipt is a workflow step's record of file hashes, and a summary has a run's aggregate scores.
    print(
        f"Verified. Files: {len(result.checked_files)}, receipts: {result.receipt_count}, "
        f"summaries: {result.summary_count}."
    )
