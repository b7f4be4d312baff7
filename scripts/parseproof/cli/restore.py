"""Rebuild the predictions and scores of a bundle from `parseproof archive`, and check that they are identical.

This runs the workflow inside the bundle, so restore only bundles that you trust. Further arguments go to Snakemake.
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from parseproof.cli.verify import verify_and_report
from parseproof.cli.workflow import run_workflow
from parseproof.errors import UserError
from parseproof.formats.receipts import ArchivedRun, Bundle
from parseproof.formats.summary import Summary
from parseproof.planning.config import Config, merge_configs
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.bundle import build_offline_variables, unpack_bundle
from parseproof.storage import read_json, read_rows
from parseproof.storage.ownership import list_files, require_owned


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="the .tar.gz file")
    parser.add_argument(
        "--output", type=Path, required=True, help="directory for the unpacked bundle/ and the rebuilt results/"
    )
    parser.add_argument("--data", type=Path, help="a local copy of the dataset, used instead of downloading it")
    parser.set_defaults(snakemake=[])  # receives the further arguments


def main(arguments: Namespace) -> int:
    output, bundle_directory = arguments.output, arguments.output / "bundle"
    if output.exists() and any(output.iterdir()) and not (bundle_directory / "bundle.json").exists():
        raise UserError(f"{output} contains other files. Set --output to a new directory.")
    unpack_bundle(arguments.bundle, bundle_directory)
    verify_and_report(bundle_directory, remedy=f"Copy {arguments.bundle} again, or archive the run again.")
    workflow = (bundle_directory / "workflow").absolute()
    if (bundle_directory / "packages").is_dir():
        os.environ.update(build_offline_variables(bundle_directory / "packages", workflow))

    runs = read_json(bundle_directory / "bundle.json", Bundle).runs
    for run in runs:
        targets = [f"{run.directory}/{mode}/score" for mode in run.modes]
        # Raise if a score directory has files that parseproof did not write: an older bundle's workflow deletes them.
        for score_directory in (output.resolve() / target for target in targets):
            require_owned(
                list_files(score_directory),
                owned=ReceiptValidator().get_outputs(score_directory / "receipt.json"),
                alternative="choose another --output",
            )
        config = _build_restore_config(run, bundle_directory / run.directory, arguments.data)
        if status := run_workflow([*targets, *arguments.snakemake], output, config, workflow):
            return status
        for mode in run.modes:
            _require_identical(bundle_directory / run.directory / mode, output / run.directory / mode)
    for run in runs:
        print(f"{output / run.directory}: predictions and scores are identical to the bundle's.")
    return 0


def _build_restore_config(run: ArchivedRun, run_directory: Path, data_directory: Path | None) -> Config:
    """Return the archived config, changed to import the model output in `run_directory` instead of running a model.

    `replies` imports the model's stored responses, and `rescore` bypasses the score cache.
    """
    model, benchmark = run.config["model"], run.config["benchmark"]
    if run.config["models"][model].get("predictions"):
        saved_output = {"predictions": str(run_directory / "single" / "predictions.jsonl.gz")}
    else:
        saved_output = {"replies": str(run_directory)}
    dataset_override = {"benchmarks": {benchmark: {"path": str(data_directory)}}} if data_directory else {}
    return merge_configs(run.config, {"models": {model: saved_output}, "rescore": True}, dataset_override)


def _require_identical(archived_directory: Path, rebuilt_directory: Path) -> None:
    """Raise if the rebuilt results differ from the archived ones, apart from fields that later releases added."""
    for name in ("predictions.jsonl.gz", "score/pages.jsonl", "score/summary.json"):
        if not _contains_fields(
            _read_comparable_rows(rebuilt_directory / name), _read_comparable_rows(archived_directory / name)
        ):
            raise UserError(
                f"{rebuilt_directory / name} differs from {archived_directory / name}. "
                "Check that the dataset (--data) is the one that the archived run used."
            )


def _read_comparable_rows(path: Path) -> list[dict[str, Any]]:
    """Return all rows of a JSON Lines file, or for `summary.json` one row with only its scores and digests."""
    if path.suffix != ".json":
        return list(read_rows(path, dict))
    summary = read_json(path, Summary)
    categories = {name: category.score for name, category in summary.categories.items()}
    return [{"figures": (summary.overall, categories, summary.duplicate_free, summary.digests)}]


def _contains_fields(actual: Any, expected: Any) -> bool:
    """Return whether `actual` equals `expected`, apart from extra keys in `actual`."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return all(key in actual and _contains_fields(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(_contains_fields, actual, expected, strict=True))
    return bool(actual == expected)
