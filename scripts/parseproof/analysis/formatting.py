"""Formats numbers and settings for reports and the terminal."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from parseproof.formats.summary import Interval, OutputTotals

# The display label of each field of `formats.scores.OutputCounts` that counts defective model responses.
DEFECT_LABELS = {"truncated": "Truncated", "empty": "Empty", "refusals": "Refusals", "looping": "Looping"}


def format_points(score: float | None) -> str:
    """Format a score on the scale from 0 to 100."""
    return "n/a" if score is None else f"{score:.2f}"


def format_signed(difference: float | None) -> str:
    return "n/a" if difference is None else f"{difference:+.2f}" if difference else "0.00"


def format_interval(interval: Interval | None, signs: bool = False) -> str:
    """Format `interval` as "LOW to HIGH". With `signs`, positive bounds get a plus sign."""
    return " to ".join(map(format_signed if signs else format_points, interval)) if interval else "none"


def format_p_value(p_value: float | None) -> str:
    return "n/a" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_measurement(amount: float | None, prefix: str = "") -> str:
    """Format a cost or throughput with at least two significant digits, so that a small value is not shown as zero."""
    if amount is None:
        return "unknown"
    return f"{prefix}{amount:,.{max(2, 1 - math.floor(math.log10(amount or 1)))}f}"


def format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage, rounded down so that only 1.0 gives 100%."""
    return f"{math.floor(round(1000 * fraction, 6)) / 10:g}%"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_dataset_size(page_count: int, document_count: int) -> str:
    return f"{format_count(page_count, 'page')} from {format_count(document_count, 'document')}"


def format_overall_categories(included: Sequence[str], categories: Iterable[str]) -> str:
    """Say which `categories` are `included` in the overall score. Return "" if none is, or if only one exists."""
    excluded = [name for name in categories if name not in included]
    if not included or len(included) + len(excluded) < 2:
        return ""
    return f"Overall combines {', '.join(included)}." + f" It excludes {', '.join(excluded)}." * bool(excluded)


def format_output_totals(outputs: OutputTotals | None, page_count: int) -> dict[str, str]:
    """Return the statistics in `outputs` by label. They are "unknown" if the score directory lacks them."""
    values = {
        "Characters per page": outputs and round(outputs.characters / page_count),
        "Longest output": outputs and outputs.max_characters,
        **{label: outputs and getattr(outputs, name) for name, label in DEFECT_LABELS.items()},
        "Tables": outputs and outputs.tables,
        "Formulas": outputs and outputs.formulas,
    }
    return {label: "unknown" if value is None else f"{value:,}" for label, value in values.items()}


def group_settings(settings: Mapping[str, tuple[Any, Any]]) -> list[tuple[str, str, str]]:
    """Return the table rows (names, first value, second value) of the `settings` that differ between two runs.

    String settings with the same pair of values share a row. For example, `model` and `identity.parser` often do.
    """
    names_by_values: dict[tuple[str, str, str], list[str]] = {}
    for name, (a, b) in settings.items():
        is_mergeable = isinstance(a, str) and isinstance(b, str)
        names_by_values.setdefault((format_value(a), format_value(b), "" if is_mergeable else name), []).append(name)
    return [(", ".join(names), a, b) for (a, b, _), names in names_by_values.items()]


def format_page_title(source: str, page: int) -> str:
    return source if page == 1 else f"{source}, page {page}"


def format_value(value: Any) -> str:
    """Format a JSON value. A string is quoted only if it is empty or has non-printable characters."""
    if isinstance(value, str) and value and value.isprintable():
        return value
    return "not set" if value is None else json.dumps(value)


def flatten_dict(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten nested dicts into one dict with dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= (
            flatten_dict(value, f"{prefix}{name}.") if value and isinstance(value, dict) else {f"{prefix}{name}": value}
        )
    return flat
