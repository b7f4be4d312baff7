"""Rebuild Markdown predictions from a model's saved responses, with no GPU and no ground truth."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

import msgspec

from parseproof.errors import UserError
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.formats.replies import Reply
from parseproof.planning.config import load_config, read_suite, require_choice
from parseproof.planning.parsers import list_protocol_names
from parseproof.postprocess.conventions import Conventions
from parseproof.predictions.build import build_predictions
from parseproof.storage import read_rows
from parseproof.storage.ownership import require_owned


class _PredictionRow(msgspec.Struct):
    """The fields that identify a row of predictions as written by parseproof."""

    format_version: int
    key: str
    raw_out: str  # the model's response text
    markdown: str
    coordinate_frame: str  # the coordinate system of the boxes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--direct",
        type=Path,
        required=True,
        help="whole-page responses: JSON Lines with the page's `key` and the response text in `raw_out`",
    )
    parser.add_argument("--crops", type=Path, help="responses for cropped regions: a run's crop_predictions.jsonl")
    parser.add_argument("--output", type=Path, required=True, help="the predictions to write; .gz compresses")
    parser.add_argument("--benchmark", help="write the Markdown that this benchmark expects (default: parsebench)")
    parser.add_argument(
        "--protocol",
        default="nemotron",
        choices=list_protocol_names(),
        help="the parser that decodes the responses (default: nemotron)",
    )


def main(arguments: Namespace) -> None:
    config = load_config(base_config_name="reference")  # the settings of NVIDIA's published ParseBench run
    require_choice(name := arguments.benchmark or config["benchmark"], config["benchmarks"], "--benchmark")
    suite_conventions = read_suite(config["benchmarks"][name]["suite"]).get("conventions") or {}
    conventions = msgspec.convert(suite_conventions, Conventions)  # the Markdown style that the benchmark expects
    _require_replaceable_output(arguments.output, arguments.direct)
    stats = build_predictions(
        arguments.direct,
        arguments.output,
        arguments.protocol,
        conventions,
        arguments.crops,
        worker_count=get_usable_core_count(),
    )
    statuses = ", ".join(f"{status} {page_count:,}" for status, page_count in stats["statuses"].items())
    print(f"Wrote {arguments.output}. Pages: {statuses}.", file=sys.stderr)


def _require_replaceable_output(output: Path, page_responses: Path) -> None:
    """Raise `UserError` if `output` exists, unless it has only predictions that this command would rebuild."""
    previous_keys: set[str] = set()
    with suppress(UserError):
        previous_keys = {row.key for row in read_rows(output, _PredictionRow)}
    if not previous_keys:
        require_owned([output], owned={}, alternative="choose another --output")  # raises if `output` exists
    elif missing_keys := previous_keys - {row.key for row in read_rows(page_responses, Reply)}:
        raise UserError(
            f"{output} has pages that {page_responses} lacks, such as {min(missing_keys)}. Choose another --output."
        )
