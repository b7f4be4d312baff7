import sys
import time
from pathlib import Path

import pytest

from parseproof.formats.replies import Program, Runtime
from parseproof.inference.cache import ResponseCache
from parseproof.inference.cache_keys import compute_model_key
from parseproof.migrations.journals import migrate_journals
from parseproof.planning.command_files import find_command_files
from parseproof.serving.command_files import hash_command_files
from tests.inference.test_cache import build_response

IDENTITY = {"parser": "command", "revision": "1"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ([sys.executable, "parse.py", "{file}"], ["parse.py"]),
        (["./parse.py", "--prompt=my prompt.txt", "{file}"], ["./parse.py", "my prompt.txt"]),
        (["python", "-m", "parse", "{file}"], ["parse.py"]),
        (["sh", "-c", "python parse.py {file} 2>>calls.txt | tee -a run.log"], ["parse.py"]),
        (["sh", "-c", "python parse.py {file} | tee -a calls.txt"], ["parse.py"]),
        (["tool", "--log-file", "calls.txt", "--output=calls.txt", "run.log", "{file}"], []),
        (["tool", "it's " + "x" * 5000, ".", "\0", "absent.py", "{file}"], []),
    ],
)
def test_command_names_its_input_files(tmp_path, command, expected):
    for name in ("parse.py", "my prompt.txt", "calls.txt", "run.log"):
        (tmp_path / name).touch()
    assert find_command_files(command, str(tmp_path)) == expected


@pytest.mark.parametrize("stream", ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/proc/self/fd/1"])
def test_redirected_stream_is_not_a_command_file(tmp_path, capfd, stream):
    assert Path(stream).is_file()  # `capfd` redirects the streams to files
    assert find_command_files(["pdftotext", "{file}", stream], str(tmp_path)) == []


def get_cached_response(directory):
    identity = IDENTITY | hash_command_files(["parse.py"], str(directory))
    program = Program(plugin="command", python="python", directory=str(directory))
    migrate_journals(Runtime(identity=identity, program=program), directory / compute_model_key(identity))
    return ResponseCache(directory, identity, "mine").get("request")


def test_legacy_responses_are_reused_until_the_script_changes(tmp_path):
    (script := tmp_path / "parse.py").write_text("first")
    ResponseCache(tmp_path, IDENTITY, "mine").add(build_response("Cached"))
    assert get_cached_response(tmp_path) == build_response("Cached")
    script.write_text("second")
    assert get_cached_response(tmp_path) is None
    script.write_text("first")
    assert get_cached_response(tmp_path) == build_response("Cached")


def test_legacy_responses_are_not_reused_after_an_older_script_is_moved_in(tmp_path):
    (other := tmp_path / "other.py").write_text("second")
    ResponseCache(tmp_path, IDENTITY, "mine").add(build_response("Cached"))
    time.sleep(0.05)  # file times have a coarser clock than the journal's name
    other.rename(tmp_path / "parse.py")
    assert get_cached_response(tmp_path) is None
