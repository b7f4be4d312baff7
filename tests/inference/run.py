"""Runs the inference step on a few generated pages, without Snakemake."""

import io
import json
import sys
from pathlib import Path

from PIL import Image, ImageDraw

from parseproof.formats.pages import PageFile, PageImage
from parseproof.formats.replies import Contract, Runtime
from parseproof.inference.requests import ClientConfig
from parseproof.inference.run_files import export_mode, export_pages
from parseproof.inference.shard import infer_shard
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage import write_json, write_rows
from parseproof.storage.hashes import hash_bytes

PAGE_SIZE = (400, 500)
DEFAULT_CLIENT_CONFIG = {
    "concurrency": 128,
    "timeout_seconds": 30,
    "attempts": 3,
    "startup_seconds": 60,
    "check_page": True,
    "api_key_env": None,
}
STEP_ENVIRONMENT = {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent)}


def generate_page_image(number):
    image = Image.new("RGB", PAGE_SIZE, "white")
    for row in range(20, 480, 20):
        ImageDraw.Draw(image).text((50, row), f"Page {number}, the line at {row}", fill="black")
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92)
    return buffer.getvalue()


class InferenceRun:
    """One model's run in `directory`. `images` is a page count or a list of page files; `entry` has model settings."""

    def __init__(self, directory, endpoint=None, launch=None, images=4, **entry):
        self.directory = self.results_directory = Path(directory)
        self.directory.mkdir(exist_ok=True)
        self.images = [generate_page_image(number) for number in range(images)] if isinstance(images, int) else images
        self.digests = [hash_bytes(image) for image in self.images]
        self._write_pages()
        self.configure_model(endpoint, launch, **entry)

    def configure_model(self, endpoint=None, launch=None, revision="1", settings=None, **entry):
        model = {"protocol": "nemotron", "endpoint": "http://127.0.0.1/v1", "revision": revision, **entry}
        settings = settings or Plan(load_config({"models": {"scripted": model}})).get_request_settings(
            "sample", "scripted"
        )
        runtime = Runtime(identity={"revision": revision}, endpoint=endpoint, launch=launch)
        contract = Contract(benchmark="sample", model="scripted", identity={}, settings=settings, data={}, software={})
        write_json(self.directory / "runtime.json", runtime)
        write_json(self.directory / "contract.json", contract)

    def run_inference(
        self, *modes, shard_index=0, shard_count=1, allow_partial=False, inspections=None, **client_options
    ):
        if inspections:
            write_rows(self.directory / "inspections.jsonl", inspections)
        return infer_shard(
            **{name: Path(path) for name, path in self._get_input_paths().items()},
            replies=self.directory / f"{shard_index}-of-{shard_count}.jsonl.gz",
            results_directory=self.results_directory,
            modes=list(modes),
            shard_index=shard_index,
            shard_count=shard_count,
            client_config=ClientConfig(**DEFAULT_CLIENT_CONFIG | client_options),
            allow_partial=allow_partial,
            log=self.directory / "job.log",
            worker_count=1,
            inspections=self.directory / "inspections.jsonl" if inspections else None,
        )

    def build_command(self, *modes, **client_options):
        """Return the command line with which a rule runs the job."""
        settings = {
            "modes": modes,
            "shard_index": 0,
            "shard_count": 1,
            "allow_partial": False,
            "results_directory": str(self.results_directory),
        }
        settings["client_config"] = DEFAULT_CLIENT_CONFIG | client_options
        step = {"call": "parseproof.inference.shard:infer_shard", "modules": [], "settings": settings}
        outputs = {"replies": f"{self.directory}/0-of-1.jsonl.gz", "receipt": f"{self.directory}/receipt.json"}
        files = json.dumps({"inputs": self._get_input_paths(), "outputs": outputs})
        return [
            sys.executable,
            "-m",
            "parseproof.execution.step",
            json.dumps(step),
            files,
            "--log",
            f"{self.directory}/job.log",
        ]

    def export_responses(self, mode, shard_count=1):
        """Write the response files, and return their content by name."""
        shard_files = [
            self.directory / f"{shard_index}-of-{shard_count}.jsonl.gz" for shard_index in range(shard_count)
        ]
        paths = {name: self.directory / f"{name}.jsonl" for name in ("direct", "failures", "crops", "detections")}
        export_pages(shard_files, paths["direct"])
        files = paths["failures"], self.directory / "cost.json", paths["crops"], paths["detections"]
        export_mode(shard_files, mode, mode.startswith("triple"), *files)
        return {name: path.read_bytes() for name, path in paths.items()}

    def read_exported_rows(self, mode, name):
        return [json.loads(line) for line in self.export_responses(mode)[name].splitlines()]

    def read_journal_lines(self):
        return [line for path in sorted(self.directory.glob("journal/*/*")) for line in path.read_bytes().splitlines()]

    def _get_input_paths(self):
        names = {"contract": "contract.json", "runtime": "runtime.json", "manifest": "manifest.jsonl"}
        return {name: str(self.directory / file) for name, file in names.items()}

    def _write_pages(self):
        (self.directory / "pages.tar").write_bytes(b"".join(self.images))
        rows, offset = [], 0
        for number, (image, digest) in enumerate(zip(self.images, self.digests, strict=True)):
            fields = {"archive": "pages.tar", "offset": offset, "length": len(image), "sha256": digest}
            if image.startswith(b"%PDF"):
                (path := self.directory / f"{number}.pdf").write_bytes(image)
                fields["file"] = PageFile(path=str(path), sha256=digest)
            rows.append(PageImage(key=f"page_{number:03}", media_type="image/jpeg", width=400, height=500, **fields))
            offset += len(image)
        write_rows(self.directory / "manifest.jsonl", rows)
