"""Check the files under a directory against their receipts, and each summary against its page scores.

A receipt is a job's JSON record of its input and output hashes. A bundle is an archive from `parseproof archive`.
A summary (`summary.json`) has a run's overall and category scores, and `pages.jsonl` next to it has the page scores.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.receipts import Bundle, Completion, Receipt
from parseproof.formats.run_files import MODE_FILES, RUN_FILES, is_receipt
from parseproof.formats.scores import PageScore
from parseproof.formats.summary import Summary
from parseproof.provenance.validation import ReceiptValidator, resolve_recorded_path
from parseproof.scoring.aggregate import compute_category_scores, compute_overall
from parseproof.storage import read_json, read_rows

_FILES_REQUIRING_RECEIPT = {
    *RUN_FILES,
    *MODE_FILES.values(),
    "predictions.jsonl.gz",
    "page_scores.jsonl",  # the scoring step's output, from which the next step writes pages.jsonl and summary.json
    "summary.json",  # its receipt also covers pages.jsonl
}
# `journal` is the response cache.
_SKIPPED_DIRECTORIES = (".snakemake", ".venv", ".git", "journal", "site-packages")


@dataclass
class VerificationResult:
    errors: dict[Path, str] = field(default_factory=dict)  # each text follows its path in a message, as "has changed"
    checked_files: set[Path] = field(default_factory=set)
    receipt_count: int = 0
    summary_count: int = 0


def verify_directory(directory: Path) -> VerificationResult:
    if not directory.is_dir():
        raise UserError(
            f"{directory} is not a directory. Specify results/, a run, a score directory or an unpacked bundle."
        )
    verifier = _Verifier(directory.resolve())
    verifier.check_files()
    if not (verifier.result.receipt_count or verifier.result.errors):
        raise UserError(
            f"{directory} has no receipt. Specify results/, a run, a score directory or an unpacked bundle."
        )
    return verifier.result


def find_files(root: Path) -> Iterator[Path]:
    """Yield the files under `root`, except links and those in `_SKIPPED_DIRECTORIES`."""
    for directory, subdirectories, names in os.walk(root):
        subdirectories[:] = sorted(name for name in subdirectories if name not in _SKIPPED_DIRECTORIES)
        yield from (path for name in sorted(names) if not (path := Path(directory, name)).is_symlink())


class _Verifier:
    def __init__(self, root: Path) -> None:
        self.root, self.result = root, VerificationResult()
        self._validator = ReceiptValidator()
        self._bundle_directories: list[Path] = []

    def check_files(self) -> None:
        files = list(find_files(self.root))
        self._bundle_directories = [path.parent for path in files if path.name == "bundle.json"]
        receipts: dict[Path, Receipt] = {}
        for path in files:
            try:
                if is_receipt(path):
                    receipts[path] = read_json(path, Receipt)
                elif path.name == "complete.json":  # it has the hash of every output of a finished run
                    self._check_digests(path, read_json(path, Completion).outputs)
                elif path.name == "bundle.json":
                    self._check_digests(path, read_json(path, Bundle).files)
                elif path.name == "summary.json":
                    self._check_summary(path)
            except UserError as error:
                self.result.errors.setdefault(path, f"cannot be checked: {error}")
        self._check_receipts(receipts)
        recorded_outputs = {
            resolve_recorded_path(path, name) for path, receipt in receipts.items() for name in receipt.outputs
        }
        for path in files:
            if (
                path.name in _FILES_REQUIRING_RECEIPT
                and path not in recorded_outputs
                and self._is_workflow_output(path)
            ):
                self.result.errors.setdefault(path, "has no receipt")

    def _check_receipts(self, receipts: dict[Path, Receipt]) -> None:
        self.result.receipt_count = len(receipts)
        for path, receipt in receipts.items():
            self._check_digests(path, receipt.outputs)
        recorded_inputs = {
            resolve_recorded_path(path, name) for path, receipt in receipts.items() for name in receipt.inputs
        }
        active_receipts = []
        for path, receipt in receipts.items():
            # If the pages were since divided into other shards, an old shard's job is out of date but has no consumer.
            is_superseded = "shards" in path.parts and not any(
                resolve_recorded_path(path, name) in recorded_inputs for name in receipt.outputs
            )
            # In a score directory that was copied out of its run, the relative input paths name unrelated files.
            is_standalone = "summary.json" in receipt.outputs and not path.parent.with_name("receipts").is_dir()
            # One inference job can serve several benchmarks, so another benchmark's run can change the job's inputs.
            is_shared_by_runs = receipt.stats.get("shared")
            if not (is_superseded or is_standalone or is_shared_by_runs):
                self._check_digests(path, receipt.inputs, as_inputs=True)
                active_receipts.append(path)
        if not self.result.errors:  # otherwise every downstream receipt would repeat the error
            self._check_upstream_inputs(active_receipts)

    def _check_upstream_inputs(self, receipts: list[Path]) -> None:
        """Validate inputs outside `root`, recursively up to the user's files. Receipts in a bundle are skipped."""
        unbundled_receipts = (path for path in receipts if not any(map(path.is_relative_to, self._bundle_directories)))
        stale_reasons = {
            path: reason for path in unbundled_receipts if (reason := self._validator.validate_result(path))
        }
        # Of a chain of out-of-date steps, only the last is reported.
        upstream_receipts = {
            upstream for path in stale_reasons for upstream in self._validator.find_upstream_receipts(path)
        }
        self.result.errors |= {
            path: f"is out of date: {reason}" for path, reason in stale_reasons.items() if path not in upstream_receipts
        }

    def _check_digests(self, record_path: Path, digests: dict[str, str], as_inputs: bool = False) -> None:
        """Compare files with the `digests` that the file `record_path` lists.

        A changed file is reported as changed. With `as_inputs`, `record_path` is reported as out of date instead.
        """
        for name, digest in digests.items():
            path = resolve_recorded_path(record_path, name)
            if not path.is_relative_to(self.root):
                continue
            if path.is_file():
                self.result.checked_files.add(path)
                if self._validator.get_digest(path) == digest or path in self.result.errors:
                    continue
                if as_inputs:
                    relative_path = path.relative_to(self.root)
                    self.result.errors.setdefault(
                        record_path, f"is out of date: {relative_path} has changed since its step read it"
                    )
                else:
                    self.result.errors[path] = "has changed"
            elif record_path.name == "bundle.json" or not any(
                path.is_relative_to(bundle / "resources") for bundle in self._bundle_directories
            ):
                self.result.errors.setdefault(path, "is missing")  # a bundle omits the data and images in resources/

    def _check_summary(self, path: Path) -> None:
        if not self._is_workflow_output(path):
            return
        summary, pages = read_json(path, Summary), list(read_rows(path.with_name("pages.jsonl"), PageScore))
        self.result.summary_count += 1
        # Some benchmarks exclude a missing or failed page, and others score it zero, so either total is accepted.
        error = _find_mismatch(summary, pages, [page for page in pages if page.status == "scored"])
        if error and _find_mismatch(summary, pages, pages):
            self.result.errors.setdefault(path, error)

    def _is_workflow_output(self, path: Path) -> bool:
        """Return whether `path` is in a run or a score directory. Elsewhere, it is the user's, whatever its name."""
        return any(
            (path.parent / name).exists() for name in ("receipts", "journal", "score", "pages.jsonl", "receipt.json")
        )


def _find_mismatch(summary: Summary, pages: list[PageScore], counted_pages: list[PageScore]) -> str | None:
    """Return the first value in `summary` that differs when it is recomputed from the pages, as an error text.

    `counted_pages` are the `pages` that enter the overall and category scores.
    """
    categories, counts = compute_category_scores(counted_pages), Counter(page.status for page in pages)
    stated_and_recomputed = {
        "overall": (summary.overall, None if summary.overall is None else compute_overall(counted_pages)),
        "overall_all_pages": (summary.overall_all_pages, compute_overall(pages)),
        "pages.total": (summary.pages.total, len(pages)),
        "pages.scored": (summary.pages.scored, counts["scored"]),
        "pages.failed": (summary.pages.failed, counts["failed"]),
    } | {name: (category.score, categories.get(name)) for name, category in summary.categories.items()}
    for name, (stated, recomputed) in stated_and_recomputed.items():
        if stated != recomputed and (
            stated is None or recomputed is None or not isclose(stated, recomputed, abs_tol=1e-9)
        ):
            return f"states {name} as {stated}, but its page scores give {recomputed}"
    return None
