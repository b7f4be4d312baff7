"""Score saved predictions into a score directory. Further arguments go to Snakemake."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from parseproof.analysis.terminal import format_score_tables
from parseproof.cli.config_options import load_user_config
from parseproof.cli.workflow import run_workflow
from parseproof.errors import UserError
from parseproof.planning.config import Config, list_suite_names, sanitize_name
from parseproof.planning.plan import Plan
from parseproof.provenance.validation import ReceiptValidator
from parseproof.storage import open_atomic
from parseproof.storage.fingerprint import require_path
from parseproof.storage.ownership import list_files, require_owned


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "benchmark", help="a benchmark's name; with --data, also a suite (a dataset format), such as `truth`"
    )
    parser.add_argument(
        "--predictions",
        type=Path,
        required=True,
        help="predictions in the benchmark's official file format, or parseproof's JSON Lines",
    )
    parser.add_argument("--output", type=Path, required=True, help="the score directory to write")
    parser.add_argument("--data", type=Path, help="a local copy of the dataset, in place of its download")
    parser.add_argument("--name", help="the run's name in tables (default: derived from --predictions)")
    parser.add_argument("--allow-partial", action="store_true", help="continue despite missing and failed pages")
    parser.add_argument(
        "--engine",
        choices=["auto", "official", "fast"],
        help="the official scorer, or its accelerated equivalent (default: auto)",
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="show the jobs, and run none")
    parser.set_defaults(snakemake=[])  # collects the unknown arguments, for Snakemake


def main(arguments: Namespace) -> int:
    output: Path = arguments.output
    if (
        output.exists()
        and not (output / SCORE_WORKING_DIRECTORY).is_dir()
        and (output.is_file() or any(output.iterdir()))
    ):
        raise UserError(f"{output} has files that `parseproof score` did not write. Set --output to a new directory.")
    for path in filter(None, (arguments.predictions, arguments.data)):
        require_path(path)

    config = _build_score_config(arguments)
    # `primary_run` is `<dataset>/<model>`. Imported predictions always have the mode `single`.
    score_directory = Path(
        "results", Plan(load_user_config(arguments.snakemake, config)).primary_run, "single", "score"
    )
    if arguments.dry_run:
        return run_workflow(
            [str(score_directory), "--dry-run", *arguments.snakemake], output / SCORE_WORKING_DIRECTORY, config
        )
    # A failed run must not leave the previous score behind.
    _remove_score(output)
    status = run_workflow([str(score_directory), *arguments.snakemake], output / SCORE_WORKING_DIRECTORY, config)
    if not status:
        _copy_score(output / SCORE_WORKING_DIRECTORY / score_directory, output)
        print(format_score_tables([output], brief=False))
    return status


def _remove_score(output: Path) -> None:
    """Delete the previous score in `output`: the files that its `receipt.json` lists, and then `receipt.json`.

    Raises `UserError` if a listed file was edited.
    """
    owned_files = ReceiptValidator().get_outputs(output.resolve() / "receipt.json")
    paths = [path for path in owned_files if path.is_relative_to(output.resolve())]
    require_owned(paths, owned=owned_files, alternative="choose another --output")
    for path in paths:
        path.unlink(missing_ok=True)


def _copy_score(score_directory: Path, output: Path) -> None:
    """Copy `score_directory` to `output`. `receipt.json`, the file list, is first, so a partial copy is removable."""
    sources = sorted(list_files(score_directory), key=lambda path: path.name != "receipt.json")
    targets = {output / path.relative_to(score_directory): path for path in sources}
    require_owned(targets, owned={}, alternative="choose another --output")
    for target, source in targets.items():
        with open_atomic(target) as file, source.open("rb") as source_file:
            shutil.copyfileobj(source_file, file)


def _build_score_config(arguments: Namespace) -> Config:
    user_config, benchmark = load_user_config(arguments.snakemake), arguments.benchmark
    stem = arguments.predictions.resolve().name.removesuffix(".gz").removesuffix(".jsonl")
    model = arguments.name or sanitize_name(f"saved-{stem}")
    if model != sanitize_name(model):
        raise UserError(
            f"--name {model!r} may contain only letters, digits, dots, dashes and underscores. "
            f"Use {sanitize_name(model)}."
        )
    config: Config = {"benchmark": benchmark, "model": model}
    config["models"] = {model: {"predictions": str(arguments.predictions)}}
    # A suite is a plugin that reads and scores one dataset format. A benchmark is a suite with a dataset.
    is_suite = benchmark not in user_config["benchmarks"] and benchmark in list_suite_names()
    if is_suite and not arguments.data:
        raise UserError(f"`{benchmark}` is a suite, and has no dataset. Set --data to a dataset directory.")
    if arguments.data:
        config["benchmarks"] = {benchmark: {"path": str(arguments.data)} | ({"suite": benchmark} if is_suite else {})}
    if arguments.allow_partial:
        config["allow_partial"] = True
    if arguments.engine:
        config["engine"] = arguments.engine
    return config
