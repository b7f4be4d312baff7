import os
import subprocess
import sys

import pytest

from tests.support.no_flock import build_no_flock_variables

HOLDER_SCRIPT = """
import sys
from pathlib import Path
from parseproof.storage import locks

locks.LEASE_SECONDS = 2
with locks.acquire_lock(Path(sys.argv[1]), conflict_message="It is taken."):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("failure", [None, "ENOSYS"])
def test_lock_rejects_second_holder_until_first_is_killed(tmp_path, failure):
    variables = os.environ | (build_no_flock_variables(tmp_path, failure) if failure else {})
    command = [sys.executable, "-c", HOLDER_SCRIPT, tmp_path / "lock"]

    def run_second_holder():
        return subprocess.run(command, env=variables, input="", capture_output=True, text=True)

    with subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == b"held\n"
        assert "UserError: It is taken." in run_second_holder().stderr
        first.kill()
    assert run_second_holder().stdout == "held\n"
