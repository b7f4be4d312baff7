"""Run the user's command for the `command` parser, without a shell.

This module runs in a worker process, whose resource limits the command inherits.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from parseproof.errors import UserError

_DRAIN_SECONDS = 2  # for a child such as `tee` to forward the last output, after the program has exited


def check(options: dict[str, Any]) -> None:
    """Raise `UserError` unless the model's `command` has a `{file}` placeholder and its program exists.

    `options` has the `command` of the model's config entry. This is called before the first page.
    """
    command = options["command"]
    if not any("{file}" in argument for argument in command or ()):
        raise UserError("The model's `command` has no `{file}`. Add `\"{file}\"` as the input file's argument.")
    if not shutil.which(command[0], path=_build_search_path()):
        raise UserError(
            f"The program `{command[0]}` was not found. Install it, or give its full path in the model's `command`."
        )


def run(path: str, command: list[str]) -> str:
    """Run `command` on the file at `path`, and return its stdout."""
    arguments = [argument.replace("{file}", path) for argument in command]
    environment = os.environ | {"PATH": _build_search_path()}
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        stdout, stderr = _read_output(process)
        is_stdout_open = process.stdout is not None and not process.stdout.closed
    error_text = stderr.decode(errors="replace").strip()
    print(error_text, end="")  # to the log
    if status := process.returncode:
        cause = f"exited with status {status}" if status > 0 else _describe_signal(-status)
        raise UserError(f"{command[0]} {cause}" + (f": {error_text.splitlines()[-1]}" if error_text else ""))
    if is_stdout_open and not stdout:
        raise UserError(
            f"{command[0]} exited without output, and a child process still has its stdout open. "
            "Make it wait for the child, or redirect the child's stdout"
        )
    try:
        return stdout.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{command[0]} did not print UTF-8 ({error})") from None


def _read_output(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    """Return the stdout and stderr of `process` once it has exited, even if a child keeps the pipes open."""
    while True:
        has_exited = process.poll() is not None
        try:
            return process.communicate(timeout=_DRAIN_SECONDS)
        except subprocess.TimeoutExpired as timeout:
            if has_exited:
                return timeout.stdout or b"", timeout.stderr or b""


def _describe_signal(signal_number: int) -> str:
    return f"was ended by a signal ({signal.strsignal(signal_number)})"


def _build_search_path() -> str:
    """Return PATH with parseproof's environment last, so that `python` resolves to the user's interpreter."""
    bin_directory = Path(sys.executable).parent.resolve()
    return os.pathsep.join(sorted(os.get_exec_path(), key=lambda directory: Path(directory).resolve() == bin_directory))
