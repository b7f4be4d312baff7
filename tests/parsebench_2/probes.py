"""Functions that run in the scorer's environment, in a process that imports one commit of the scorer."""

import socket
from unittest import mock

import msgspec

from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench_2.scorer import make_scorer


def score_predictions(checkout_json, engine, pairs_json):
    """Return the verdict, or the error message, of each pair of rules and prediction. No connection is allowed."""
    scorer = make_scorer({}, engine, msgspec.json.decode(checkout_json, type=Source))
    results = []
    with mock.patch.object(socket.socket, "connect") as connect:
        scorer.prove([])
        for rules, prediction in msgspec.json.decode(pairs_json, type=list[tuple[dict, Prediction]]):
            try:
                results.append(msgspec.to_builtins(scorer.score(rules, prediction)))
            except Exception as error:
                results.append(f"{type(error).__name__}: {error}")
    connect.assert_not_called()
    return results
