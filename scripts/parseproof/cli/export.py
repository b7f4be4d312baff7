"""Write a scored run's predictions in the file format and directory structure that its benchmark's own tools read."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from parseproof.analysis.formatting import format_count
from parseproof.analysis.score_directory import find_original_receipt, read_score
from parseproof.api.resources import run_step_in_environment
from parseproof.errors import UserError, escape_control_characters, format_names
from parseproof.execution.plugins import get_plugin_directory
from parseproof.execution.step import call_step
from parseproof.planning.config import read_suite
from parseproof.provenance.validation import ReceiptValidator, resolve_recorded_path
from parseproof.storage import open_atomic, read_json
from parseproof.storage.ownership import OUTPUT_MANIFEST_NAME, list_files, track_outputs
from parseproof.suites import load_suite_module

_EXPORT_FUNCTION = "scoring.export:write_official_files"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("score", type=Path, metavar="SCORE_DIR", help="results/<benchmark>/<model>/<mode>/score")
    parser.add_argument("--output", type=Path, required=True, help="the directory to write")


def main(arguments: Namespace) -> None:
    summary = read_score(arguments.score).summary
    settings = _find_scored_files(arguments.score)
    suite = settings["suite"]
    with TemporaryDirectory() as staging_directory:
        settings["output_directory"] = staging_directory
        if environment := read_suite(suite)["environments"].get("export"):
            run_step_in_environment(environment, _EXPORT_FUNCTION, settings)
        elif _has_official_format(suite):
            call_step(f"parseproof.{_EXPORT_FUNCTION}", settings)
        else:
            raise UserError(
                f"The benchmark `{summary.benchmark}` has no official prediction format. "
                f"Its predictions are in {settings['predictions']}."
            )
        file_count = _copy_files(Path(staging_directory), arguments.output)
    print(f"Wrote {format_count(file_count, 'file')} to {arguments.output}.")
    if unscored_keys := [*summary.pages.failed_pages, *summary.pages.missing_pages]:
        names = escape_control_characters(format_names(unscored_keys))
        print(f"These pages have no score, and the benchmark's tools may not count them: {names}.", file=sys.stderr)


def _has_official_format(suite: str) -> bool:
    """Return whether the benchmark plugin `suite` defines `format_saved`, which formats its prediction files."""
    has_module = (get_plugin_directory("suites", suite) / "saved.py").is_file()
    return has_module and hasattr(load_suite_module(suite, "saved"), "format_saved")


def _find_scored_files(score_directory: Path) -> dict[str, str]:
    """Return the arguments of `write_official_files`: the suite and the input files of `score_directory`."""
    validator = ReceiptValidator()
    # `score_directory` may be a copy. Its receipt, which records how it was made, is needed at its original path.
    summary_receipt_path = find_original_receipt(score_directory, validator)
    if stale_reason := validator.validate_result(summary_receipt_path):
        raise UserError(f"{score_directory} is out of date: {stale_reason}. Repeat the command that made it.")
    # The scoring job, which precedes the summary's job, reads the page list (`catalog`), the predictions, and the
    # records of the page images that the parser received (`inputs`).
    scoring_receipt_path = summary_receipt_path.parent.with_name("receipts") / "scoring.json"
    scoring_receipt = validator.read_receipt(scoring_receipt_path)
    patterns = {"catalog": "catalogs/*.jsonl", "predictions": "predictions.jsonl.gz", "inputs": "inputs.jsonl"}
    paths = [resolve_recorded_path(scoring_receipt_path, name) for name in scoring_receipt["inputs"]]
    paths_by_parameter = {name: path for name, pattern in patterns.items() for path in paths if path.match(pattern)}
    if missing_paths := [path for path in (scoring_receipt_path, *paths_by_parameter.values()) if not path.is_file()]:
        raise UserError(
            f"{missing_paths[0]} is missing. Run `export` in the working directory where {score_directory} was made."
        )
    return {"suite": scoring_receipt["settings"]["scorer"]["suite"]} | {
        name: str(path) for name, path in paths_by_parameter.items()
    }


def _copy_files(staging_directory: Path, output_directory: Path) -> int:
    """Copy the staged files, and return their count.

    Raise if a previous export in `output_directory` has files that this one lacks, or files that were edited.
    """
    sources = {output_directory / path.relative_to(staging_directory): path for path in list_files(staging_directory)}
    manifest = output_directory / OUTPUT_MANIFEST_NAME
    previous_paths = [output_directory / name for name in read_json(manifest, dict)] if manifest.exists() else []
    if other_files := [str(path) for path in previous_paths if path not in sources and path.exists()]:
        raise UserError(
            f"{output_directory} has earlier output files that this export lacks: {format_names(other_files)}. "
            "Choose another --output."
        )
    with track_outputs(output_directory, lambda _: [path for path in sources if path.exists()], is_legacy=False):
        for target, source in sources.items():
            with open_atomic(target) as file, source.open("rb") as source_file:
                shutil.copyfileobj(source_file, file)
    return len(sources)
