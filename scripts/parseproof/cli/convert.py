"""Convert PDFs and images to Markdown, with their layout blocks as JSON. Further arguments go to Snakemake."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from parseproof.cli.config_options import split_config_options
from parseproof.cli.endpoint_options import add_endpoint_options, apply_endpoint_options, print_revision_hint
from parseproof.cli.spending import add_max_cost_option, require_prices, track_spending
from parseproof.cli.workflow import execute_workflow
from parseproof.convert.discovery import PageRanges, find_files, parse_page_ranges, require_no_page_loss
from parseproof.convert.output_directory import read_output_manifest
from parseproof.convert.paths import CONVERSION, OUTPUT_MANIFEST, WORKING_DIRECTORY
from parseproof.convert.shards import choose_shard_count, encode_listings, partition_files, write_listings
from parseproof.convert.terminal import format_conversion_summary
from parseproof.errors import UserError
from parseproof.formats.documents import Conversion
from parseproof.migrations.conversions import is_legacy_conversion_model
from parseproof.planning.config import DOCUMENTS_DATASET, Config, load_config, merge_configs, require_model
from parseproof.planning.plan import Plan
from parseproof.storage import read_json
from parseproof.storage.locks import acquire_lock

# These select a benchmark's pages. They are always rejected, or a user might expect them to limit a conversion.
_PAGE_SELECTION_KEYS = ("limit", "keys", "subsets")
# These are rejected only in --config: a config file that `run` also uses may contain them.
_BENCHMARK_KEYS = (
    *("benchmark", "benchmarks", "modes", "allow_partial", "engine", "reference"),
    *("rescore", "score_timeout_seconds", "score_memory_mb"),
)
_CLUSTER_EXECUTION_OPTIONS = ("--profile", "--executor", "-e")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="files, and directories to search")
    parser.add_argument("--output", metavar="DIR", type=Path, required=True, help="writes DIR/<relative path>.md")
    parser.add_argument(
        "--model", help="the parser (default: the config's `model`, or else the PDF's text layer with OCR)"
    )
    parser.add_argument(
        "--mode", help="the requests to send for each page (default: double if the model supports it, or else single)"
    )
    parser.add_argument("--pages", metavar="1-3,9", help="only these pages of each document")
    parser.add_argument("--page-marks", action="store_true", help="put a comment, <!-- page 3 -->, before each page")
    parser.add_argument("--keep-furniture", action="store_true", help="keep page headers and footers in the Markdown")
    parser.add_argument(
        "--tables", choices=("html", "pipe"), default="html", help="pipe: Markdown tables where no cell has a span"
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="show the jobs, and run none")
    add_max_cost_option(parser)
    add_endpoint_options(parser)
    parser.set_defaults(snakemake=[])  # collects the unknown arguments, for Snakemake


def main(arguments: Namespace) -> int:
    overrides, snakemake_arguments = split_config_options(arguments.snakemake, config={})
    overrides = apply_endpoint_options(arguments, [arguments.model] if arguments.model else [], overrides)
    plan = Plan(load_config(overrides))
    _reject_benchmark_settings(arguments.snakemake, plan)
    model, mode = _resolve_model_and_mode(arguments, plan, overrides)
    require_prices(plan, [model], arguments.max_cost)
    page_ranges = [] if arguments.pages is None else parse_page_ranges(arguments.pages)
    if not any(map(os.path.exists, arguments.paths)):
        raise UserError(f"{arguments.paths[0]} does not exist. Correct the path.")
    if os.path.lexists(arguments.output) and not arguments.output.is_dir():
        raise UserError(f"{arguments.output} is not a directory. Set --output to a directory.")

    with _lock_working_directory(arguments.output, arguments.dry_run) as working_directory:
        shard_file_lists = _build_shard_file_lists(arguments, working_directory, plan.config["shards"], page_ranges)
        if not arguments.dry_run:
            write_listings(working_directory, shard_file_lists)
            print_revision_hint(arguments)
        output_directory = os.path.relpath(arguments.output.resolve(), working_directory.resolve())
        document_settings = {
            "listings": list(shard_file_lists),  # the digests that name the files of `write_listings`
            "folder": output_directory,
            "mode": mode,
            "pages": page_ranges,
        }
        document_settings |= {"page_marks": arguments.page_marks, "keep_furniture": arguments.keep_furniture}
        document_settings |= {"pipe_tables": arguments.tables == "pipe"}
        # The target `CONVERSION` is the path of the conversion's summary file.
        snakemake_arguments = [CONVERSION, *(["--dry-run"] if arguments.dry_run else []), *snakemake_arguments]
        with track_spending(plan, arguments.max_cost, working_directory, arguments.exit_messages):
            result = execute_workflow(
                snakemake_arguments,
                merge_configs(overrides, {"model": model, "documents": document_settings}),
                working_directory,
            )
        if result.status or not (result.has_attempted_targets and (working_directory / CONVERSION).exists()):
            return result.report_errors()
        conversion = read_json(working_directory / CONVERSION, Conversion)
    print(format_conversion_summary(conversion, arguments.output))
    if not (conversion.failures or conversion.counts.get("documents")):
        requirement = "has the requested pages" if page_ranges else "is a PDF or an image"
        raise UserError(f"None of the files {requirement}. Specify other {'--pages or ' * bool(page_ranges)}paths.")
    return 1 if conversion.failures else 0


def _reject_benchmark_settings(snakemake_arguments: list[str], plan: Plan) -> None:
    overridden_keys = {
        argument.removeprefix("--config=").partition("=")[0] for argument in snakemake_arguments if "=" in argument
    }
    if unused_keys := [key for key in _PAGE_SELECTION_KEYS if plan.config[key]] + [
        key for key in _BENCHMARK_KEYS if key in overridden_keys
    ]:
        raise UserError(
            f"`{unused_keys[0]}` is a setting for benchmarks, and `convert` does not use it. "
            "Remove it; the paths, --pages and --mode choose what is converted."
        )


def _resolve_model_and_mode(arguments: Namespace, plan: Plan, overrides: Config) -> tuple[str, str]:
    requested_model = plan.config["model"] if arguments.endpoint else arguments.model
    model = requested_model or _get_default_model(arguments, plan, overrides)
    require_model(model, plan.models)
    if model in plan.list_models_with_backend("predictions", "replies"):
        raise UserError(f"Model `{model}` imports saved output, and cannot parse new pages. Set --model to a parser.")
    # `single` parses each page once. `double` also parses cropped regions of it, such as tables.
    mode = arguments.mode or ("double" if "double" in plan.list_modes(model) else "single")
    plan.require_mode(model, mode)
    return model, mode


def _get_default_model(arguments: Namespace, plan: Plan, overrides: Config) -> str:
    """Return the config's `model` if the user set it, and otherwise the default model of `convert`.

    An output directory from version 0.1 or 0.2 keeps that version's default, so that cached responses are reused.
    """
    configured_model: str = plan.config["model"]
    default_model, legacy_model = (str(plan.get_suite(DOCUMENTS_DATASET)[key]) for key in ("model", "legacy_model"))
    # The legacy default is also the `model` of the packaged config.yaml, so any other value is the user's choice.
    if "model" in overrides or configured_model != legacy_model:
        return configured_model
    if is_legacy_conversion_model(legacy_model, arguments.output / WORKING_DIRECTORY, CONVERSION):
        print(
            f"This directory was converted with `{legacy_model}`, so that model is used. "
            f"`--model {default_model}` is faster.",
            file=sys.stderr,
        )
        return legacy_model
    return default_model


@contextmanager
def _lock_working_directory(output_directory: Path, dry_run: bool) -> Iterator[Path]:
    """Yield the working directory of `output_directory`, locked. A dry run neither creates nor locks it."""
    working_directory = output_directory / WORKING_DIRECTORY
    if not dry_run:
        with acquire_lock(
            working_directory / "lock",
            f"Another conversion is writing to {output_directory}. Wait until it has finished.",
        ):
            yield working_directory
    elif working_directory.exists():
        yield working_directory
    else:
        with TemporaryDirectory() as temporary_directory:
            yield Path(temporary_directory)


def _build_shard_file_lists(
    arguments: Namespace, working_directory: Path, shard_count: int | None, page_ranges: PageRanges
) -> dict[str, bytes]:
    """Return the encoded list of input files of each shard (one conversion job), by the list's digest.

    If `shard_count` is None, a local run has one shard: a single job keeps the cores and the model server busy.
    """
    output_directory, written_files = (
        arguments.output.resolve(),
        read_output_manifest(working_directory / OUTPUT_MANIFEST),
    )
    if not (files := find_files(arguments.paths, {f"{output_directory}/{name}" for name in written_files})):
        searched_paths = " or ".join(map(str, arguments.paths))
        raise UserError(f"There are no files in {searched_paths}. Specify a directory that contains documents.")
    if page_ranges:
        require_no_page_loss(page_ranges, files, arguments.output, written_files.values())
    options = {argument.partition("=")[0] for argument in arguments.snakemake}
    is_on_cluster = options.intersection(_CLUSTER_EXECUTION_OPTIONS) or os.environ.get("SNAKEMAKE_PROFILE")
    return encode_listings(partition_files(files, shard_count or (choose_shard_count(files) if is_on_cluster else 1)))
