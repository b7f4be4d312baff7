"""`--max-cost`, and the reports of what a command spent and what a full run would cost."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from parseproof.analysis.formatting import format_count, format_measurement
from parseproof.errors import UserError
from parseproof.execution.plugins import is_custom_plugin
from parseproof.execution.spending import BUDGET_VARIABLE, Billing, Budget, CostJournal
from parseproof.formats.price import Price
from parseproof.formats.receipts import Receipt
from parseproof.formats.summary import CostSummary
from parseproof.planning.plan import Plan
from parseproof.storage import read_json


def add_max_cost_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--max-cost",
        metavar="DOLLARS",
        type=_parse_dollars,
        help="send no further request once this command has spent DOLLARS, and exit with status 1",
    )


def _parse_dollars(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (dollars := float(text)) < math.inf:
            return dollars
    raise ArgumentTypeError(f"{text!r} is not an amount of dollars, such as 20 or 0.5")


def require_prices(plan: Plan, models: Sequence[str], max_dollars: float | None) -> None:
    """Raise if `max_dollars` is set and cannot be enforced for `models`.

    Whether a service reports its costs is unknown until its first response, so the inference job checks that.
    """
    if max_dollars is None:
        return
    unpriced_commands = [  # the `command` parser runs the user's command, and reports no cost
        model
        for model in models
        if plan.models[model]["protocol"] == "command"
        and plan.get_backend_kind(model) == "program"
        and not plan.models[model].get("price")
    ]
    if unpriced_commands or not any(_is_billable(plan, model) for model in models):
        model = (unpriced_commands or models)[0]
        raise UserError(
            f"--max-cost cannot be enforced: `{model}` has no price. Set `models.{model}.price`, as in "
            f"`--config models.{model}.price.page=0.01`, or remove --max-cost."
        )


def _is_billable(plan: Plan, model: str) -> bool:
    """Return whether `model` has a price, or may call a service that reports its costs."""
    entry, backend_kind = plan.models[model], plan.get_backend_kind(model)
    # A "program" runs as Python functions, such as a `pipeline` of the parse-bench package. A "command" backend is a
    # server that the user's command launches.
    may_call_service = backend_kind == "program" and (
        entry["protocol"] == "pipeline" or is_custom_plugin(entry["protocol"])
    )
    return bool(entry.get("price")) or backend_kind in ("endpoint", "command") or may_call_service


@contextmanager
def track_spending(
    plan: Plan, max_dollars: float | None, working_directory: Path, messages: list[str]
) -> Iterator[None]:
    """Share one budget of `max_dollars` among all Snakemake runs that start in the `with` block.

    At exit, prepend the lines that report the money spent to `messages`.
    """
    billing = {
        model: Billing(msgspec.convert(entry.get("price"), Price | None), plan.get_gpu_count(model) or 1)
        for model, entry in plan.models.items()
        if _is_billable(plan, model)
    }
    # Cluster nodes share the working directory, but not the system's temporary directory.
    (parent_directory := working_directory.absolute() / ".snakemake" / "parseproof").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent_directory, ignore_cleanup_errors=True) as cost_journal_directory:
        os.environ[BUDGET_VARIABLE] = msgspec.json.encode(Budget(cost_journal_directory, max_dollars, billing)).decode()
        try:
            yield
        finally:
            del os.environ[BUDGET_VARIABLE]
            (cost_journal := CostJournal(Path(cost_journal_directory))).refresh()
            messages[:0] = format_spending_summary(cost_journal)


def format_spending_summary(cost_journal: CostJournal) -> list[str]:
    """Return the lines that report each model's cost in `cost_journal`, or none if no request has a known cost."""
    if not any(spending.priced_count for spending in cost_journal.spending_by_model.values()):
        return []
    lines = [f"This command spent {format_measurement(cost_journal.dollars, '$')}:"]
    for model, spending in sorted(cost_journal.spending_by_model.items()):
        amount = format_measurement(spending.dollars, "$") if spending.priced_count else "an unknown amount"
        line = f"  {model}: {amount} on {format_count(spending.priced_count + spending.unpriced_count, 'request')}"
        if spending.priced_count and spending.unpriced_count:
            line += f", of which {spending.unpriced_count:,} reported no cost and count as the mean of the others"
        lines.append(line)
    return lines


def format_cost_projections(plan: Plan, scores: Sequence[Path]) -> list[str]:
    """Extrapolate the cost of a full benchmark from each directory in `scores` that covers a subset of pages."""
    lines = []
    for score in scores:
        dataset, model, mode = score.parts[-4:-1]  # `dataset` is the benchmark's name, with a suffix for a smoke run
        if not plan.get_selection(dataset):
            continue
        if (dollars_per_1000_pages := read_json(score / "bill.json", CostSummary).dollars_per_1000_pages) is not None:
            catalog_stats = read_json(Path(f"resources/catalogs/{dataset}.receipt.json"), Receipt).stats
            page_count = catalog_stats["pages_in_dataset"]
            lines.append(
                f"Projected cost of {model}, {mode}, on all {format_count(page_count, 'page')} of "
                f"{plan.get_benchmark_name(dataset)}: "
                f"{format_measurement(dollars_per_1000_pages * page_count / 1000, '$')}, "
                f"from the mean of {format_count(catalog_stats['pages'], 'page')}."
            )
    return lines
