"""Open the server that receives requests: an existing endpoint, or one launched on a free loopback port."""

import os
import secrets
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from parseproof.errors import UserError
from parseproof.execution.events import get_event_file_variables
from parseproof.execution.step_environment import THREAD_LIMIT_VARIABLES
from parseproof.formats.pages import Source
from parseproof.formats.replies import Runtime
from parseproof.serving.endpoint_urls import get_endpoint_url
from parseproof.serving.vllm import check_weights, prepare_launch

_LOG_TAIL_LINE_COUNT = 80  # when vLLM's engine crashes, the cause precedes two tracebacks
_MAX_LOG_LINE_CHARACTERS = 500
_MIN_TOKEN_LENGTH = 8  # a URL path segment this long may be an access token

_SHUTDOWN_TIMEOUT_SECONDS = 20
# Waits for EOF on stdin, which occurs even if the parent is killed, and then kills the process group `$0`.
_WATCHDOG_SCRIPT = 'trap "" INT TERM; read -r; kill -KILL -- "-$0" 2>/dev/null'


@dataclass
class Server:
    """A model server. `process` and `log` are set if parseproof launched it, and `stats` go in the job's receipt."""

    base_url: str = field(repr=False)
    api_key: str | None = field(repr=False)
    process: subprocess.Popen[bytes] | None = None
    log: Path | None = None
    stats: dict[str, Any] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        """The scheme and host of `base_url`, for messages. The path is omitted: it can contain an access token."""
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{url.netloc}"

    def check_alive(self) -> None:
        """Raise `UserError` if the launched process has exited."""
        if self.process and (status := self.process.poll()) is not None:
            raise self.build_error(f"The model server exited with status {status}.")

    def build_error(self, cause: str) -> UserError:
        """Return an error that has `cause` and the end of the server's log, with secrets redacted."""
        lines = self.log.read_text(errors="replace").splitlines()[-_LOG_TAIL_LINE_COUNT:] if self.log else []
        tail = "".join(f"\n    {line[:_MAX_LOG_LINE_CHARACTERS]}" for line in lines)
        log_excerpt = f" Its log, {self.log}, ends:{tail}\n" if lines else " "
        advice = "Fix the error and run the command again: finished responses are cached."
        return UserError(self.redact(f"{cause}{log_excerpt}{advice}"))

    def redact(self, text: str) -> str:
        """Remove the API key and the URL path from `text`, since servers echo both in error responses."""
        path = urlsplit(self.base_url).path.rstrip("/").removesuffix("/v1")
        tokens = [part for part in path.split("/") if len(part) >= _MIN_TOKEN_LENGTH]
        for secret in filter(None, [path, *tokens]):
            placeholder = "/<path>" if secret == path else "<path>"
            text = text.replace(secret, placeholder).replace(unquote(secret), placeholder)
        return text.replace(self.api_key, "<key>") if self.api_key else text


@contextmanager
def open_server(runtime: Runtime, api_key_env: str | None, log: Path, worker_count: int) -> Iterator[Server]:
    """Yield the model server that `runtime` describes. A launched one may not be ready yet, and stops after the block.

    `api_key_env` is the name of the environment variable that has the API key. `worker_count` replaces `{workers}` in
    the server's command.
    """
    if runtime.launch is None:
        yield Server(str(get_endpoint_url(runtime)), read_api_key(api_key_env))
        return

    port, api_key = _find_free_port(), None
    # Servers do not inherit the thread limits of workflow steps.
    inherited_variables = {name: value for name, value in os.environ.items() if name not in THREAD_LIMIT_VARIABLES}
    if runtime.launch.get("kind") == "vllm":
        command, environment, stats = prepare_launch(runtime.launch, port)
        # Require a key, because other users of a shared node can reach its loopback ports.
        api_key = environment["VLLM_API_KEY"] = secrets.token_urlsafe()
    else:
        if runtime.launch.get("kind") == "transformers":
            check_weights(msgspec.convert(runtime.launch["weights"], Source))
            inherited_variables |= get_event_file_variables()  # so that the server appends to this step's event log
        command_template = runtime.launch["command"]
        command = [
            part.replace("{port}", str(port)).replace("{workers}", str(worker_count)) for part in command_template
        ]
        environment, stats, api_key = runtime.launch.get("env", {}), {}, read_api_key(api_key_env)
    with run_server_process(command, inherited_variables | environment, log) as process:
        yield Server(f"http://127.0.0.1:{port}/v1", api_key, process, log, stats)


def read_api_key(variable: str | None) -> str | None:
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise UserError(f"The variable {variable} is empty or not printable ASCII. Set it to the server's API key.")
    return key


def _find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def run_server_process(command: list[str], environment: dict[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run `command` during the block. A watchdog process kills it even if this process is killed first."""
    with log.open("wb") as output:
        try:
            server = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            raise UserError(f"Cannot start {command[0]}: {error.strerror}. Check the model's `server`.") from error
    with (
        server,
        subprocess.Popen(
            ["bash", "-c", _WATCHDOG_SCRIPT, str(server.pid)], stdin=subprocess.PIPE, start_new_session=True
        ),
    ):
        try:
            yield server
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, signal.SIGTERM)
                server.wait(_SHUTDOWN_TIMEOUT_SECONDS)
