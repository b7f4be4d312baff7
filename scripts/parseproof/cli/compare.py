"""Test whether run B is better than run A, or rank three or more runs. They must have been scored on the same pages, by
the same scorer. Given two output directories of `convert`, show where the parsers disagree.
"""

import argparse
import json
import math
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import msgspec

from parseproof.analysis.comparable import count_absent_pages, restrict_to_common_pages
from parseproof.analysis.comparison import compare_runs, find_gate_failures
from parseproof.analysis.formatting import format_count
from parseproof.analysis.ranking import rank_runs
from parseproof.analysis.reports.comparison import write_comparison
from parseproof.analysis.reports.ranking import write_ranking
from parseproof.analysis.reports.report_files import track_report
from parseproof.analysis.score_directory import ScoredRun, find_stale_reason, read_score
from parseproof.analysis.terminal import format_comparison, format_model_scores, format_ranking
from parseproof.convert.disagreement import (
    find_disagreement,
    format_disagreement,
    is_converted,
    read_converted_directory,
    write_disagreement,
)
from parseproof.errors import UserError, escape_control_characters
from parseproof.provenance.validation import ReceiptValidator

EXIT_GATE_FAILED = 3  # the regression gate, which --max-drop or --max-category-drop enables, rejected run B


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "a", metavar="A", type=Path, help="the baseline's score directory. With no B, print all of A's scores"
    )
    parser.add_argument("others", metavar="B", type=Path, nargs="*", help="the score directories to compare with A")
    parser.add_argument("--common-pages", action="store_true", help="count only the pages that all runs have")
    parser.add_argument(
        "--max-drop",
        metavar="N",
        type=_parse_points,
        help=f"exit with status {EXIT_GATE_FAILED} if B is significantly worse than A, "
        "or more than N points below A overall or in a category",
    )
    parser.add_argument(
        "--max-category-drop",
        metavar="N",
        type=partial(_parse_points, allow_infinity=True),
        help="the maximum drop in any category (default: --max-drop); inf disables this limit",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--output", metavar="DIR", type=Path, help="write a report that shows the pages side by side")


def main(arguments: argparse.Namespace) -> int:
    directories = [arguments.a, *arguments.others]
    if _is_gate_enabled(arguments) and len(directories) != 2:
        raise UserError(
            "--max-drop and --max-category-drop need two score directories: the baseline, and then the run to check."
        )
    if arguments.output and len(directories) == 1:
        raise UserError(f"--output needs two runs or more. Add a directory B, or open {arguments.a / 'report.html'}.")
    # `track_report` raises an error if the report would replace a user's file.
    with track_report(arguments.output) if arguments.output else nullcontext():
        if any(map(is_converted, directories)):
            return _compare_conversions(arguments, directories)
        return _compare_scores(arguments, directories)


def _compare_scores(arguments: argparse.Namespace, directories: list[Path]) -> int:
    runs, validator = list(map(read_score, directories)), ReceiptValidator()
    stale_reasons = [find_stale_reason(run.directory, validator) for run in runs]
    for run, reason in zip(runs, stale_reasons, strict=True):
        if reason:
            run.summary.notes.insert(0, f"This score is out of date: {reason}.")
    if len(runs) == 1:
        _print_result(arguments, runs[0].summary, format_model_scores(runs, brief=False), report=None)
        return 0
    # The regression gate fails if B is out of date or lacks pages. The baseline, A, is exempt from both checks.
    input_failures = [f"B is out of date ({stale_reasons[1]}), so score it again"] if stale_reasons[1] else []
    if arguments.common_pages:
        if absent_count := count_absent_pages(runs[0], runs[1]):
            input_failures.append(f"B lacks {format_count(absent_count, 'page')} that A has")
        runs = restrict_to_common_pages(runs)
    if len(runs) == 2:
        return _compare_pair(arguments, runs[0], runs[1], input_failures)
    ranking = rank_runs(runs, is_series=True)  # also compares each run with the one named before it
    _print_result(
        arguments, ranking, format_ranking(ranking), arguments.output and write_ranking(arguments.output, runs)
    )
    return 0


def _compare_pair(arguments: argparse.Namespace, run_a: ScoredRun, run_b: ScoredRun, input_failures: list[str]) -> int:
    """Print the comparison, and apply the regression gate if it is enabled.

    `input_failures` are reasons to fail the gate whatever the scores, such as missing pages.
    """
    comparison = compare_runs(run_a, run_b)
    report = arguments.output and write_comparison(arguments.output, comparison, run_a, run_b)
    _print_result(arguments, comparison, format_comparison(comparison, run_a.summary.pages.unit), report)
    if not _is_gate_enabled(arguments):
        return 0
    max_drop = math.inf if arguments.max_drop is None else arguments.max_drop
    max_category_drop = max_drop if arguments.max_category_drop is None else arguments.max_category_drop
    failures = input_failures + find_gate_failures(comparison, max_drop, max_category_drop)
    conditions = ["B is not significantly worse"] + [
        f"{subject} fell by at most {limit:g}"
        for subject, limit in (("overall", max_drop), ("each category", max_category_drop))
        if limit < math.inf
    ]
    outcome = f"failed: {'; '.join(failures)}" if failures else f"passed: {'; '.join(conditions)}"
    print("", escape_control_characters(f"Gate {outcome}."), sep="\n", file=sys.stderr)
    return EXIT_GATE_FAILED if failures else 0


def _compare_conversions(arguments: argparse.Namespace, directories: list[Path]) -> int:
    if len(directories) != 2 or not all(map(is_converted, directories)) or _is_gate_enabled(arguments):
        raise UserError(
            f"{next(filter(is_converted, directories))} is an output directory of `convert`, which has no score. "
            "Compare it with exactly one other such directory, and omit --max-drop and --max-category-drop."
        )
    conversion_a, conversion_b = map(read_converted_directory, directories)
    disagreement = find_disagreement(conversion_a, conversion_b)
    report = arguments.output and write_disagreement(arguments.output, disagreement, conversion_a, conversion_b)
    _print_result(arguments, disagreement, format_disagreement(disagreement), report)
    return 0


def _print_result(arguments: argparse.Namespace, result: object, text: str, report: Path | None) -> None:
    print(json.dumps(msgspec.to_builtins(result), indent=2) if arguments.json else text, flush=True)
    if report:
        print(f"\nReport: {escape_control_characters(report)}", file=sys.stderr)


def _is_gate_enabled(arguments: argparse.Namespace) -> bool:
    """Return whether the regression gate is enabled, so that a drop in score sets the exit status."""
    return arguments.max_drop is not None or arguments.max_category_drop is not None


def _parse_points(text: str, allow_infinity: bool = False) -> float:
    points = float(text)
    if not points >= 0 or (math.isinf(points) and not allow_infinity):
        expected = "a number of points, 0 or more, or inf" if allow_infinity else "a finite number of points, 0 or more"
        raise argparse.ArgumentTypeError(f"expected {expected}, got {text}")
    return points
