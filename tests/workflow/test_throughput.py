import re

import pytest

from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof


@pytest.mark.workflow
@pytest.mark.long
def test_each_mode_is_timed_without_cached_responses(tmp_path):
    with ScriptedServer() as server:
        config = build_endpoint_config(server) | {"modes": ["single", "triple"], "keys": ["parsebench_00000"]}
        output = parseproof("throughput", cwd=tmp_path, config=config).output
    assert re.findall(r"^(single|triple) +(\d+) +(\d+) ", output, re.MULTILINE) == [
        ("single", "1", "1"),
        ("triple", "1", "3"),
    ]
    assert server.request_count == 4
