import json
import subprocess
import sys

from parseproof.cli import main
from parseproof.errors import escape_control_characters, format_errors

NAME = "a\x1b]0;title\x07\r\x9b\u202e\udcff.pdf"
ESCAPED_NAME = r"a\x1b]0;title\x07\r\x9b\u202e\udcff.pdf"


def test_only_control_characters_are_escaped():
    assert escape_control_characters(NAME) == ESCAPED_NAME
    assert escape_control_characters("報告\u3000書 می\u200cشود") == "報告\u3000書 می\u200cشود"
    assert format_errors({"two\nlines": "gone"}) == "\n    two\\nlines: gone\n"


def test_command_error_escapes_file_name(capsys):
    assert main(["compare", NAME, NAME]) == 1
    assert capsys.readouterr().err.startswith(f"error: {ESCAPED_NAME} is not ")


def test_step_log_escapes_control_characters(tmp_path):
    program = (
        "import json, sys; from parseproof.execution.step import _start_logging, logger; "
        "_start_logging(sys.argv[1]); logger.warning('%s', json.loads(sys.argv[2]))"
    )
    result = subprocess.run([sys.executable, "-c", program, tmp_path / "log", json.dumps(NAME)], capture_output=True)
    assert result.stderr.decode() == f"{ESCAPED_NAME}\n"
    assert (tmp_path / "log").read_text().endswith(f"WARNING {ESCAPED_NAME}\n")
