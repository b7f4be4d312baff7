"""Score a directory of HTML tables with PulseBench-Tab's metric, T-LAG. Options and JSON are the official script's."""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from parseproof.errors import UserError, escape_control_characters
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.storage import open_atomic, read_json, read_text
from parseproof.storage.ownership import require_owned
from parseproof.suites.pulsebench.summary import compute_official_summary
from parseproof.suites.pulsebench.tlag import score_single

SCORING_LIMITS = ResourceLimits(timeout_seconds=600, memory_mb=8192)  # for each table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gt", type=Path, required=True, metavar="DIR", help="the ground-truth tables, as <sample_id>.html"
    )
    parser.add_argument(
        "--pred", type=Path, required=True, metavar="DIR", help="the predictions, with the same file names"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="the JSON file to write (default: standard output)")
    parser.add_argument(
        "--workers", type=int, default=8, metavar="N", help="worker processes, at most one per core (default: 8)"
    )


def main(arguments: argparse.Namespace) -> None:
    ground_truth_files, prediction_files = _list_html_files(arguments.gt), _list_html_files(arguments.pred)
    if not ground_truth_files:
        raise UserError(f"{arguments.gt} has no .html file. Set --gt to the directory of ground-truth tables.")
    if arguments.output and not _is_tlag_output(arguments.output):
        require_owned([arguments.output], owned={}, alternative="choose another --output")  # raises if the file exists
    for name in sorted(prediction_files.keys() - ground_truth_files.keys()):
        print(f"{escape_control_characters(name)}: ignored, because it has no ground truth", file=sys.stderr)

    scores = {}
    pairs = [(path, prediction_files.get(name)) for name, path in ground_truth_files.items()]
    for (path, _), score in map_with_limits(
        _score_files, pairs, get_usable_core_count(arguments.workers), SCORING_LIMITS
    ):
        if isinstance(score, TaskFailure):
            print(f"{escape_control_characters(path.stem)}: left out of the mean: {score.cause}", file=sys.stderr)
        else:
            scores[path.stem] = score
    print(
        f"Scored {len(scores)} of {len(ground_truth_files)}. "
        f"Their mean is {fmean(scores.values() or [0]):.4f}; with the unscored tables counted as "
        f"zero, it is {sum(scores.values()) / len(ground_truth_files):.4f}.",
        file=sys.stderr,
    )

    per_sample = {name: round(score, 6) for name, score in scores.items()}
    text = json.dumps(
        {"summary": compute_official_summary([*scores.values()], len(ground_truth_files)), "per_sample": per_sample},
        indent=2,
    )
    if arguments.output:
        with open_atomic(arguments.output) as file:
            file.write(f"{text}\n".encode())
    else:
        print(text)


def _is_tlag_output(path: Path) -> bool:
    with suppress(UserError):
        return read_json(path, dict).keys() == {"summary", "per_sample"}
    return False


def _list_html_files(directory: Path) -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in directory.iterdir() if path.suffix.lower() == ".html"))


def _score_files(pair: tuple[Path, Path | None]) -> float:
    ground_truth_path, prediction_path = pair
    if prediction_path is None:
        raise UserError("it has no prediction")
    return float(score_single(read_text(ground_truth_path), read_text(prediction_path))["score"])
