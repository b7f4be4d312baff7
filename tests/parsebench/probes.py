"""Functions that run in the scorer's environment, each in a separate process that imports one commit of the scorer."""

import multiprocessing
from pathlib import Path

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS
from parseproof.suites.parsebench.scorer import make_scorer


def score_predictions(checkout_json, engine, pairs_json):
    """Return the verdict, or the error message, of each pair of rules and prediction."""
    scorer = make_scorer({}, engine, msgspec.json.decode(checkout_json, type=Source))
    scorer.prove([])
    results = []
    for rules, prediction in msgspec.json.decode(pairs_json, type=list[tuple[dict, Prediction]]):
        try:
            results.append(msgspec.to_builtins(scorer.score(rules, prediction)))
        except UserError as error:
            results.append(str(error))
    return results


def run_official_runner(checkout_json, data_directory, results_directory):
    """Return the headline scores of the CLI's own runner, by category and example id."""
    make_scorer({}, "official", msgspec.json.decode(checkout_json, type=Source))
    from parse_bench.evaluation.runner import EvaluationRunner

    multiprocessing.set_start_method("fork", force=True)  # the runner's workers inherit the selected commit
    runner = EvaluationRunner(Path(results_directory), Path(data_directory))
    return {
        f"{category} {result.test_id}": metric.value
        for category, headline in HEADLINE_METRICS.items()
        for result in runner.run_evaluation(group=category, use_rich=False, max_workers=1).per_example_results
        for metric in result.metrics
        if metric.metric_name == headline
    }
