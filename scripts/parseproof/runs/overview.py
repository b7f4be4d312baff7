"""Write results/overview, the report that ranks all up-to-date scores in a working directory."""

import logging
from pathlib import Path
from typing import Any

from parseproof.analysis.reports.ranking import write_overview as write_overview_report
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.score_status import OVERVIEW_INPUT_FILES, compute_scores_fingerprint, find_scores

logger = logging.getLogger(__name__)


def write_overview(overview: Path, entry_digests: dict[str, str]) -> dict[str, Any]:
    """Write the report to the directory `overview`. `entry_digests` has the hash of each model's current settings.

    The result goes into the job's receipt, the record that decides whether it reruns: `survey` is a hash that changes
    with any score, and `read` lists the files that were read.
    """
    validator = ReceiptValidator(use_cache=True)
    stale_reason_by_score = find_scores(overview.parent, entry_digests, validator)
    current_scores = [score for score, stale_reason in stale_reason_by_score.items() if not stale_reason]
    stale_reasons = {score: stale_reason for score, stale_reason in stale_reason_by_score.items() if stale_reason}
    if stale_reasons:
        logger.warning("Out-of-date scores, which the overview lists but does not rank: %d.", len(stale_reasons))
    return write_overview_report(current_scores, overview, stale_reasons) | {
        "survey": compute_scores_fingerprint(overview.parent, entry_digests, validator),
        "read": [str(score / name) for score in current_scores for name in OVERVIEW_INPUT_FILES],
    }
