"""The workflow step that writes a score directory from page scores."""

from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from parseproof.analysis.cost import compute_cost_summary
from parseproof.analysis.intervals import index_documents
from parseproof.analysis.leaderboard import LeaderboardOptions, add_leaderboard_position
from parseproof.analysis.outputs import add_output_counts
from parseproof.analysis.reports.score import write_score_report, write_score_tables, write_viewer_files_in_background
from parseproof.analysis.reports.viewer_pages import ViewerSources
from parseproof.analysis.score_directory import hash_page_set
from parseproof.analysis.slices import compute_slices
from parseproof.analysis.summary_fields import compute_summary_fields, count_pages
from parseproof.analysis.warnings import build_run_warnings
from parseproof.formats.leaderboard import Leaderboard
from parseproof.formats.pages import InputPage, Source
from parseproof.formats.price import Price
from parseproof.formats.replies import Contract, Cost
from parseproof.formats.scores import PageScore, Scoring
from parseproof.formats.summary import Digests, PublishedScores, Summary, TokenUsage
from parseproof.postprocess.conventions import Conventions
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.storage.hashes import hash_value


def write_score(
    page_scores: Path,
    scoring: Path,
    predictions: Path,
    score: Path,
    benchmark: str,
    title: str,
    model: str,
    mode: str,
    selection: dict[str, Any],
    notes: list[str],
    allow_absent: bool = False,
    expected: PublishedScores | None = None,
    differences: list[str] | None = None,
    conventions: Conventions | None = None,
    price: Price | None = None,
    gpu_count: int = 0,
    contract: Path | None = None,
    inputs: Path | None = None,
    cost: Path | None = None,
    manifest: Path | None = None,
    previews: Path | None = None,
    crops: Path | None = None,
    leaderboard: Path | None = None,
    leaderboard_options: LeaderboardOptions | None = None,
    source: Path | None = None,
    worker_count: int = 1,
) -> dict[str, Any]:
    """Write the score directory `score`: the summary, the tables and the HTML report of one run.

    page_scores, scoring   the scoring job's results, per page and overall
    selection              the config's `smoke` settings, which select a subset of the pages; empty for a full run
    allow_absent           whether the benchmark permits missing predictions, so that they do not make a run partial
    title, notes           the benchmark's display name, and notes to show before the computed warnings
    expected               the scores that were published for a reference run of this model
    differences            how the settings differ from that run's; None if the config names no reference run
    leaderboard            the benchmark's public leaderboard, on which the run's position is computed
    manifest, previews     the report's images: the rendered pages or, if there are none, their thumbnails
    source                 the dataset's location and revision
    price, gpu_count       the model's configured prices, and the number of GPUs for a price per GPU hour

    The following exist only if parseproof made the predictions, and not for imported ("saved") ones:

    conventions            the rules by which responses were written as Markdown
    contract               the model's identity and settings
    inputs                 the SHA-256 of each page image that was sent
    cost                   the token usage and duration
    crops                  the responses for cropped page regions
    """
    pages = sorted(read_rows(page_scores, PageScore), key=lambda page: page.key)
    scoring_result = read_json(scoring, Scoring)
    run_contract = read_json(contract, Contract) if contract else None
    run_cost = read_json(cost, Cost) if cost else None
    counts, slices = count_pages(pages), compute_slices(pages, index_documents(pages))
    sources = ViewerSources(predictions, manifest, previews, crops, worker_count, is_saved=run_contract is None)
    with write_viewer_files_in_background(score, pages, sources):
        response_count = add_output_counts(pages, predictions, is_saved=run_contract is None)
        summary = Summary(
            benchmark=benchmark,
            model=model,
            mode=mode,
            title=title,
            partial=bool(selection or counts.failed or (counts.missing and not allow_absent)),
            **compute_summary_fields(pages, slices, scoring_result.official),
            duplicate_free=scoring_result.duplicate_free,
            expected=expected,
            differences=differences,
            selection=selection,
            details=scoring_result.official.details,
            notes=[],  # filled in below
            scorer=scoring_result.scorer,
            scorer_options=scoring_result.options,
            engine=scoring_result.engine,
            identity=run_contract.identity if run_contract else {},
            settings=run_contract.settings if run_contract else {},
            digests=Digests(
                pages=hash_page_set(pages),
                images=hash_value({row.key: row.sha256 for row in read_rows(inputs, InputPage)}) if inputs else None,
                annotations=scoring_result.annotations_sha256,
            ),
            usage=_sum_token_usage(run_cost) if run_cost else None,
            conventions=asdict(conventions) if conventions else None,
        )
        if leaderboard and leaderboard_options and source:
            published_leaderboard, dataset_revision = (
                read_json(leaderboard, Leaderboard),
                read_json(source, Source).revision,
            )
            add_leaderboard_position(summary, published_leaderboard, dataset_revision, leaderboard_options)
        run_notes = [*notes, *build_run_warnings(summary, pages), *summary.notes]
        summary.notes = list(dict.fromkeys([*run_notes, *scoring_result.notes, *scoring_result.official.notes]))
        cost_summary = compute_cost_summary(run_cost, price, response_count, gpu_count)
        write_json(score / "summary.json", summary)
        write_json(score / "bill.json", cost_summary)
        write_rows(score / "pages.jsonl", pages)
        write_score_tables(score, summary, pages)
        write_score_report(score, summary, pages, slices, run_cost, cost_summary)
    return {"overall": summary.overall, "overall_all_pages": summary.overall_all_pages, "partial": summary.partial}


def _sum_token_usage(cost: Cost) -> TokenUsage:
    return TokenUsage(
        requests=sum(usage.requests for usage in cost.passes.values()),
        prompt_tokens=sum(usage.prompt_tokens for usage in cost.passes.values()),
        completion_tokens=sum(usage.completion_tokens for usage in cost.passes.values()),
    )
