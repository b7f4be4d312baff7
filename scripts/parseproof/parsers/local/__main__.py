"""Serve the `local` parser (OCR and a layout model on the CPU) on this machine's loopback address."""

import argparse

from aiohttp import web

from parseproof.parsers.local.pool import OcrWorkerPool, get_max_worker_count
from parseproof.parsers.local.server import make_app


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m parseproof.parsers.local", description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--workers", type=int, default=1, help="the maximum number of worker processes")
    arguments = parser.parse_args()
    worker_count = get_max_worker_count(arguments.workers)
    print(f"The local parser uses up to {worker_count} worker processes.", flush=True)
    ocr_workers = OcrWorkerPool(worker_count)
    with ocr_workers.pool:
        # Cancel a request when its client disconnects, and do not wait for requests at shutdown.
        web.run_app(
            make_app(ocr_workers.read),
            host="127.0.0.1",
            port=arguments.port,
            handler_cancellation=True,
            shutdown_timeout=0.1,
        )


if __name__ == "__main__":
    main()
