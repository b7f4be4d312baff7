"""Format the summary that `convert` prints when it finishes."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from parseproof.analysis.formatting import format_count, format_percent
from parseproof.errors import escape_control_characters
from parseproof.formats.documents import Conversion, ConversionIssue


def format_conversion_summary(conversion: Conversion, output_directory: Path) -> str:
    return "\n".join(map(escape_control_characters, _generate_summary_lines(conversion, output_directory)))


def _generate_summary_lines(conversion: Conversion, output_directory: Path) -> Iterator[str]:
    counts = Counter(conversion.counts)
    paths = {name: output_directory / path for name, path in conversion.files.items()}
    converted_counts = f"{format_count(counts['documents'], 'document')} ({format_count(counts['pages'], 'page')})"
    yield f"{conversion.model}, {conversion.mode}: converted {converted_counts} into {output_directory}"
    if conversion.repairs:  # page counts by automatic correction, such as "rotation"
        yield "Pages repaired: " + ", ".join(
            f"{name} {page_count:,}" for name, page_count in conversion.repairs.items()
        )
    if counts["checked_pages"]:
        yield from _generate_check_lines(conversion, counts, paths["report"])
    if conversion.renamed:
        yield "Written under another name, because the default name is taken or too long:"
        yield from _generate_list_lines(
            [f"{source} -> {name}" for source, name in conversion.renamed.items()], counts["renamed"]
        )
    if conversion.skipped:
        yield f"Skipped, as listed in {paths['skipped']}:"
        yield from _generate_list_lines([_format_issue(issue) for issue in conversion.skipped], counts["skipped"])
    if counts["incomplete_documents"]:
        yield f"Marked as incomplete in the output files: {format_count(counts['incomplete_documents'], 'document')}"
    if conversion.failures:
        yield f"FAILED, as listed in {paths['failures']}:"
        yield from _generate_list_lines([_format_issue(issue) for issue in conversion.failures], counts["failures"])


def _generate_check_lines(conversion: Conversion, counts: Counter[str], report_path: Path) -> Iterator[str]:
    yield f"Heuristic checks (not a measure of accuracy), shown for each page in {report_path}:"
    # A flag is a check that a page failed. These three are listed even if no page has them ("loop": repeated text).
    page_counts_by_flag = dict.fromkeys(("loop", "truncated", "empty"), 0) | conversion.flags
    yield "  " + ", ".join(
        f"{flag} {count:,} ({count / counts['checked_pages']:.1%})" for flag, count in page_counts_by_flag.items()
    )
    if conversion.median_agreement is not None:
        page_count_text = format_count(counts["text_layers"], "page")  # the pages compared with a text layer
        median_text = format_percent(conversion.median_agreement)
        yield f"  agreement with the PDF's text layer: median {median_text} on {page_count_text}"
    for check in conversion.flagged_pages:
        yield f"  review {check.source}, page {check.page}: {', '.join(check.flags)}"


def _generate_list_lines(lines: list[str], total_count: int) -> Iterator[str]:
    """Yield `lines` indented, and then how many of the `total_count` items they omit."""
    yield from (f"  {line}" for line in lines)
    if total_count > len(lines):
        yield f"  and {total_count - len(lines):,} more"


def _format_issue(issue: ConversionIssue) -> str:
    return f"{issue.source}{f', page {issue.page}' if issue.page else ''}: {issue.cause}"
