"""Usage: python -m benchmarks.simulation.staged MANIFEST URL OUTPUT

The baseline: the triple pass with a barrier between its passes, as in the reference implementation.
"""

import asyncio
import json
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import openai

from parseproof.formats.pages import PageImage, RenderedPage
from parseproof.formats.replies import Reply
from parseproof.inference.backends.openai import build_messages
from parseproof.inference.requests import EncodedImage, Pass
from parseproof.pages.manifest import read_image
from parseproof.pages.views import View
from parseproof.parsers.crops import compute_crop_window, find_regions
from parseproof.parsers.nemotron import parser as nemotron
from parseproof.planning.parsers import read_parser
from parseproof.storage import read_rows

CONCURRENCY = 128
PARSER = read_parser("nemotron")


async def main(manifest: str, url: str, output: str) -> None:
    client = openai.AsyncOpenAI(
        base_url=url, api_key="none", timeout=1800, http_client=openai.DefaultAsyncHttpxClient(trust_env=False)
    )
    semaphore = asyncio.Semaphore(CONCURRENCY)

    async def send_request(pass_name: str, view: View) -> str:
        request = (
            msgspec.convert(PARSER["passes"][pass_name], Pass).build_request().override_sampling(seed=PARSER["seed"])
        )
        async with semaphore:
            messages = build_messages(request, EncodedImage(*await asyncio.to_thread(view.encode)))
            response = await client.chat.completions.create(
                model="scripted", messages=messages, extra_body=request.sampling
            )
        return str(response.choices[0].message.content)

    async def run_pass(pass_name: str, views: list[View]) -> list[str]:
        return await asyncio.gather(*(send_request(pass_name, view) for view in views))

    def load_view(page: PageImage) -> View:
        data = read_image(Path(manifest), page)
        return View(
            RenderedPage(data=data, media_type=page.media_type, width=page.width, height=page.height), page.sha256
        )

    views = [load_view(page) for page in read_rows(Path(manifest), PageImage)]
    pages, detections = await run_pass("page", views), await run_pass("detection", views)
    crops = [
        replace(view, window=compute_crop_window(region.box, view.page_size))
        for view, response_text in zip(views, detections, strict=True)
        for region in find_regions(nemotron.decode, Reply(key="", raw_out=response_text))
    ]
    Path(output).write_text(json.dumps([pages, detections, await run_pass("crop", crops)]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
