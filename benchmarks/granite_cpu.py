"""Time `convert` with `granite-docling-cpu` against a plain Transformers loop, in CPU seconds on one thread.

The inputs are the top parts of sample pages. `python -m benchmarks.granite_cpu PAGE_COUNT HEIGHT_FRACTION` sets
their number and size. It downloads the model.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pymupdf

from benchmarks.measure import PARSEPROOF, Measurement, time_command
from parseproof.downloads.weights import fetch_weights
from parseproof.environments.build import ensure_environment_python
from parseproof.formats.pages import Source
from parseproof.pages.images import encode_page
from parseproof.planning.config import load_config
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import read_json

MODEL = "granite-docling-cpu"
BASELINE_SCRIPT = Path(__file__).with_name("granite_cpu_baseline.py")


def run_benchmark(scratch_directory: Path, page_count: int = 2, height_fraction: float = 1) -> Iterator[Measurement]:
    image_paths = _write_images(scratch_directory / "pages", page_count, height_fraction)
    fetch_weights(scratch_directory / "weights.json", **load_config()["models"][MODEL]["weights"])
    weights_directory = read_json(scratch_directory / "weights.json", Source).root
    for environment in ("core", "documents", "download"):
        ensure_environment_python(environment)  # built before the measurement

    command = [*PARSEPROOF, "convert", "pages", "--output", "out", "--model", MODEL, "--mode", "single", "--cores", "1"]
    baseline_command: list[str | Path] = [
        ensure_environment_python("transformers-cpu"),
        BASELINE_SCRIPT,
        weights_directory,
        "1",  # the thread count
        *image_paths,
    ]
    seconds, _ = time_command(
        [*command, "--config", f"models.{MODEL}.weights.path={weights_directory}"], cwd=scratch_directory
    )
    baseline_seconds, baseline_output = time_command(baseline_command, cwd=scratch_directory)

    journal_lines = [
        line for path in scratch_directory.glob("out/**/journal/*/*.jsonl") for line in path.read_text().splitlines()
    ]
    responses = [row["content"] for row in map(json.loads, journal_lines) if "content" in row]
    assert sorted(responses) == sorted(map(json.loads, baseline_output.splitlines())), (responses, baseline_output)
    label = f"`convert` with `{MODEL}`, {page_count} pages at {height_fraction:.0%} of their height, CPU time"
    yield Measurement(label, seconds.cpu_seconds, 0.9, "a plain Transformers loop", baseline_seconds.cpu_seconds)


def _write_images(directory: Path, page_count: int, height_fraction: float) -> list[Path]:
    """Write PNG files to `directory`. Return the paths of JPEG copies, encoded as `convert` sends them."""
    directory.mkdir()
    for index, sample in enumerate(islice(build_sample_pages(), page_count)):
        page = pymupdf.open(stream=sample.pdf)[0]
        clip = (0, 0, page.rect.width, page.rect.height * height_fraction)
        image = page.get_pixmap(dpi=150, clip=clip).pil_image()
        image.save(directory / f"{index}.png")
        directory.with_name(f"{index}.jpg").write_bytes(encode_page(image).data)
    return sorted(directory.parent.glob("*.jpg"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_directory:
        print(*run_benchmark(Path(scratch_directory), int(sys.argv[1]), float(sys.argv[2])), sep="\n")
