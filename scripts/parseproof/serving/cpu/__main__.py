"""Serve a vision-language model with Transformers, on the CPU and the loopback address."""

import argparse
import logging

from aiohttp import web

from parseproof.execution.events import attach_event_file, emit_event
from parseproof.serving.cpu.api import create_app
from parseproof.serving.cpu.engine import Engine


def report_progress(description: str) -> None:
    """Log `description`, and send it to the progress display of the command that launched this server."""
    logging.info(description)
    emit_event(activity=description)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m parseproof.serving.cpu", description=__doc__)
    parser.add_argument("--weights", required=True, help="the model's directory")
    parser.add_argument("--served-name", required=True)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    attach_event_file()  # `emit_event` then appends to the launching job's event file
    report_progress("loading the model")
    engine = Engine(arguments.weights, arguments.threads, report_progress)
    app = create_app(arguments.served_name, engine.generate)
    web.run_app(app, host="127.0.0.1", port=arguments.port, handler_cancellation=True, shutdown_timeout=0.1)


if __name__ == "__main__":
    main()
