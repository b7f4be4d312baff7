"""Reads a score directory: one run's `summary.json`, `pages.jsonl`, cost (`bill.json`) and receipt.

The receipt, `receipt.json`, records when the score was made and the hashes of its inputs and outputs.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from parseproof.analysis.intervals import Estimate, estimate_score, index_documents
from parseproof.analysis.page_scores import ScoresByCategory, compute_page_scores
from parseproof.analysis.slices import Slice, SliceName, compute_slices
from parseproof.analysis.summary_fields import count_pages, list_overall_categories
from parseproof.errors import UserError
from parseproof.formats.record import Record
from parseproof.formats.scores import Measure, OutputCounts, PageScore
from parseproof.formats.summary import CostSummary, Summary
from parseproof.migrations.scores import upgrade_note
from parseproof.provenance.validation import ReceiptValidator
from parseproof.scoring.aggregate import compute_overall
from parseproof.storage import read_json, read_rows
from parseproof.storage.hashes import hash_value

SCORE_WORKING_DIRECTORY = ".parseproof-score"  # within the --output of `parseproof score`


class _PageScoreRow(Record, kw_only=True):
    """The fields of `PageScore` that comparisons and rankings need."""

    key: str
    source: str
    page: int = 1
    document: str
    status: Any
    cause: str | None = None
    measures: list[Measure]
    annotations_sha256: str | None = None
    further_pages: list[str] = []
    output: OutputCounts | UnsetType = UNSET


class _ReceiptHeader(Struct):
    started: str  # an ISO 8601 timestamp


@dataclass(frozen=True)
class ScoredRun:
    """The scores of one model in one mode on one benchmark. An `Estimate` is a score with its variance."""

    directory: Path
    summary: Summary
    pages: list[PageScore]  # only `_PageScoreRow`'s fields are set; sorted by key, so that comparable runs align
    # The index of each of `pages` in the directory's report. It has gaps after `restrict_to_common_pages`.
    page_indexes: Sequence[int]
    cost_summary: CostSummary
    date: str | None  # when it was scored, as YYYY-MM-DD

    @property
    def revision(self) -> str | None:
        """The configured revision, else the digest of the weights, else the version of the parser's library."""
        identity = self.summary.identity
        library_version = identity.get("packages", {}).get(identity.get("parser"))
        revision = identity.get("revision", identity.get("files", library_version))
        return None if revision is None else str(revision)

    @property
    def page_count(self) -> int:
        """The number of pages. A document that is scored as a unit has one row for all of its pages."""
        return sum(1 + len(page.further_pages) for page in self.pages)

    @cached_property
    def overall(self) -> Estimate | None:
        return estimate_score(self.pages)

    @cached_property
    def categories(self) -> dict[str, Estimate | None]:
        return {name: estimate_score(self.pages, name) for name in self.summary.categories}

    @cached_property
    def slices(self) -> dict[SliceName, Slice]:
        """The subsets of the benchmark that are scored separately: each test type, and each page attribute's values."""
        keys = {page.key for page in self.pages}
        detailed_pages = read_rows(self.directory / "pages.jsonl", PageScore) if self.summary.slices else ()
        return compute_slices((page for page in detailed_pages if page.key in keys), index_documents(self.pages))

    @cached_property
    def page_scores(self) -> list[ScoresByCategory]:
        return list(map(compute_page_scores, self.pages))


def hash_page_set(pages: list[PageScore]) -> str:
    """Return a digest of the page keys and of the document that each belongs to."""
    return hash_value({page.key: page.document for page in pages})


def read_score(directory: Path) -> ScoredRun:
    if not (directory / "summary.json").is_file():
        raise UserError(
            f"{directory} is not a score directory: it has no summary.json. "
            "Pass a directory such as results/<benchmark>/<model>/<mode>/score, or the --output of `parseproof score`."
        )
    summary = read_json(directory / "summary.json", Summary)
    rows = sorted(read_rows(directory / "pages.jsonl", _PageScoreRow), key=lambda row: row.key)
    pages = [PageScore(**asdict(row)) for row in rows]
    recomputed = (len(pages), hash_page_set(pages), compute_overall(pages))
    if recomputed != (summary.pages.total, summary.digests.pages, summary.overall_all_pages):
        raise UserError(
            f"{directory / 'pages.jsonl'} does not match summary.json in the same directory. "
            "Restore both files, or score the run again."
        )
    # Recompute the fields that version 0.3 did not store in full, and update the wording of old notes.
    summary.pages, summary.overall_categories = count_pages(pages), list_overall_categories(pages)
    summary.notes = list(map(upgrade_note, summary.notes))
    cost_path, receipt_path = directory / "bill.json", directory / "receipt.json"
    return ScoredRun(
        directory,
        summary,
        pages,
        page_indexes=range(len(pages)),
        cost_summary=read_json(cost_path, CostSummary) if cost_path.exists() else CostSummary(),
        date=read_json(receipt_path, _ReceiptHeader).started[:10] if receipt_path.exists() else None,
    )


def find_stale_reason(directory: Path, validator: ReceiptValidator) -> str | None:
    """Return why the score in `directory` is out of date, or None."""
    return validator.validate_result(find_original_receipt(directory, validator))


def find_original_receipt(directory: Path, validator: ReceiptValidator) -> Path:
    """Return the path of the receipt that the workflow wrote for the score in `directory`.

    The output directory of `parseproof score` has only a copy of it, whose relative paths do not resolve from there.
    """
    receipt = directory.resolve() / "receipt.json"
    originals = receipt.parent.glob(f"{SCORE_WORKING_DIRECTORY}/results/*/*/*/score/receipt.json")
    return next((path for path in originals if validator.get_digest(path) == validator.get_digest(receipt)), receipt)


def build_run_names(runs: Sequence[ScoredRun]) -> list[str]:
    """Return the shortest names that distinguish `runs`."""
    needs_mode = len({(run.summary.model, run.summary.mode) for run in runs}) > len({run.summary.model for run in runs})
    names = [f"{run.summary.model}, {run.summary.mode}" if needs_mode else run.summary.model for run in runs]
    # A duplicate name gets the run's directory as a suffix, and then a number if it is still a duplicate.
    for suffixes in ([run.directory for run in runs], range(1, len(runs) + 1)):
        counts = Counter(names)
        names = [
            name if counts[name] == 1 else f"{name} ({suffix})" for name, suffix in zip(names, suffixes, strict=True)
        ]
    return names
