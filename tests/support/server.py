"""A scripted OpenAI-compatible server. It does not read images: a function from the test produces each response.

In a test: `with ScriptedServer(script) as server`, then `server.url` and `server.requests`.
As a process: `python -m tests.support.server --port P [--name NAME] [--delay S] [--record FILE]`. Other arguments are
ignored, so it can replace `vllm serve`.
"""

import argparse
import asyncio
import base64
import hashlib
import inspect
import io
import json
import socket
import threading
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from PIL import Image

from parseproof.inference.check_page import CHECK_PAGE_LINES, render_check_page

CHECK_PAGE = render_check_page()


@dataclass
class Request:
    body: dict
    prompt: str
    image: bytes
    headers: dict
    http: web.Request

    @property
    def kind(self):
        if "<output_no_text>" in self.prompt:
            return "detection"
        return "crop" if self.body.get("temperature") == 0.1 else "page"

    @property
    def digest(self):
        return hashlib.sha256(self.image).hexdigest()

    @property
    def size(self):
        return Image.open(io.BytesIO(self.image)).size


def format_block(label, box, text=""):
    return f"<x_{box[0]}><y_{box[1]}>{text}<x_{box[2]}><y_{box[3]}><class_{label}>"


def format_tabular(*rows):
    lines = "".join(" & ".join(row) + "\\\\\n" for row in rows)
    return f"\\begin{{tabular}}{{{'c' * len(rows[0])}}}\n{lines}\\end{{tabular}}"


def build_default_response(request):
    """Return a text block and a table that depend only on the image's digest. The detection box is slightly wider."""
    table = format_tabular(["Item", "Count"], ["Apples", request.digest[:4]])
    if request.kind == "detection":
        return format_block("Table", (0.08, 0.4, 0.92, 0.6))
    if request.kind == "crop":
        return format_block("Table", (0.05, 0.1, 0.95, 0.9), table)
    text = format_block("Text", (0.1, 0.1, 0.9, 0.2), f"Page {request.digest[:8]}")
    return f"{text}\n\n{format_block('Table', (0.1, 0.4, 0.9, 0.6), table)}"


def build_completion(content, finish_reason="stop", model=None, **fields):
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": len(content or "") // 4}
    return web.json_response({"object": "chat.completion", "model": model, "choices": [choice], "usage": usage})


class ScriptedServer:
    """`script(request)`, which may be async, returns the response text or a complete aiohttp response."""

    def __init__(
        self, script=build_default_response, name="scripted", port=0, keep_requests=True, reads_check_page=True
    ):
        self.script, self.name = script, name
        self.keep_requests, self.reads_check_page = keep_requests, reads_check_page
        self.model_list_headers = None  # of the latest `/models` request
        self.root = None  # the weights' path that `/models` reports
        self.requests = []  # excluding the check page
        self.request_count = self.check_page_count = self.in_flight_count = self.max_in_flight_count = 0
        self._socket = socket.create_server(("127.0.0.1", port), backlog=1024)
        self.port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"  # any path before /v1 is served too

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self.start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def start(self):
        app = web.Application(client_max_size=1 << 28)
        app.router.add_get("/{prefix:.*}v1/models", self._list_models)
        app.router.add_post("/{prefix:.*}v1/chat/completions", self._create_completion)
        self._runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True, access_log=None)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, backlog=1024).start()

    async def stop(self):
        if self._runner.server:
            await self._runner.cleanup()

    async def _list_models(self, http):
        self.model_list_headers = dict(http.headers)
        return web.json_response({"object": "list", "data": [{"id": self.name, "object": "model", "root": self.root}]})

    async def _create_completion(self, http):
        body = await http.json()
        parts = {part["type"]: part[part["type"]] for part in body["messages"][-1]["content"]}
        image = base64.b64decode(parts["image_url"]["url"].partition(",")[2])
        if image == CHECK_PAGE and self.reads_check_page:
            self.check_page_count += 1
            return build_completion(
                format_block("Text", (0.1, 0.1, 0.9, 0.4), " ".join(CHECK_PAGE_LINES)), model=self.name
            )
        request = Request(body, parts.get("text", ""), image, dict(http.headers), http)
        self.request_count += 1
        if self.keep_requests:
            self.requests.append(request)
        self.in_flight_count += 1
        self.max_in_flight_count = max(self.max_in_flight_count, self.in_flight_count)
        try:
            response = self.script(request)
            response = await response if inspect.isawaitable(response) else response
        finally:
            self.in_flight_count -= 1
        return response if isinstance(response, web.StreamResponse) else build_completion(response, model=self.name)


async def _main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--name", "--served-model-name", default="scripted")
    parser.add_argument("--delay", type=float, default=0, help="seconds to wait before each response")
    parser.add_argument("--record", type=Path, help="a file to log the start and each response to")
    arguments, _ = parser.parse_known_args()

    def log_event(*fields):
        if arguments.record:
            with arguments.record.open("a") as file:
                print(json.dumps(fields), file=file)

    async def script(request):
        await asyncio.sleep(arguments.delay)
        log_event(request.kind, request.digest)
        return build_default_response(request)

    await ScriptedServer(script, arguments.name, arguments.port, keep_requests=False).start()
    log_event("start", arguments.port)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_main())
