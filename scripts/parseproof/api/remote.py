"""The functions that `parseproof.open_benchmark` calls in a local worker process.

The worker runs in the scorer's Python environment, so arguments and results have only built-in types.
"""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.scoring.pool import ScorerConfig
from parseproof.storage import read_json
from parseproof.suites import Scorer, load_suite_module


class Session(Struct):
    """The scorer's inputs. Each call passes the path of their JSON file, so a restarted worker needs no state."""

    scorer: ScorerConfig
    source: Source  # the dataset's location
    pages: list[CatalogPage]


def run_self_test(session_path: str) -> None:
    """Call the scorer's `prove`, which scores a case with a known result and raises if the result differs."""
    scorer, rules = _load_session(session_path)
    scorer.prove(list(rules.values()))


def score_page(session_path: str, key: str, markdown: str) -> bytes:
    """Score `markdown` against the ground truth of the page `key`, and return the result, a `Verdict`, as JSON."""
    scorer, rules = _load_session(session_path)
    return msgspec.json.encode(scorer.score(rules[key], Prediction(key=key, markdown=markdown)))


@cache
def _load_session(path: str) -> tuple[Scorer, dict[str, Any]]:
    """Return the scorer, and each page's ground truth (its "rules") by page key."""
    config, source, pages = msgspec.structs.astuple(read_json(Path(path), Session))
    module = load_suite_module(config.suite, "scorer")
    scorer = module.make_scorer(config.options, config.engine, config.checkout)
    return scorer, module.load_rules(Path(source.root), pages)
