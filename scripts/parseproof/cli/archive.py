"""Write scored runs to one archive, from which they can be verified and scored again.

The archive has the workflow's source, config and environment lock files, and the runs' raw responses and hashes.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from parseproof.errors import format_names
from parseproof.runs.bundle import write_bundle


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, help="results/, or one run in it")
    parser.add_argument("--output", type=Path, required=True, help="the archive to write, a .tar.gz file")
    parser.add_argument("--packages", action="store_true", help="add the environments' conda and PyPI packages")


def main(arguments: Namespace) -> None:
    if changed_workflow_files := write_bundle(arguments.directory, arguments.output, arguments.packages):
        names = format_names(changed_workflow_files)
        print(f"These workflow files changed after the runs, so restored scores may differ: {names}", file=sys.stderr)
    print(f"Wrote {arguments.output}. To rebuild its scores: parseproof restore {arguments.output} --output DIR")
