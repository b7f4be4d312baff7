"""Time `convert` with its default settings on scanned pages and on filled forms, each beside a library in a bare loop.

Both sides use every core. The baselines do less than `convert`: RapidOCR returns lines of text, with no layout, tables
or reading order, and neither library checks its output or writes receipts and a report. The outputs therefore differ,
and each side is checked against the generated text instead.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import pymupdf

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, time_command
from parseproof.environments.build import ensure_environment_python
from parseproof.storage import read_json
from tests.convert.generated_documents import GOODS, GeneratedDocument, generate_document

SCAN_PAGE_COUNTS, FORM_PAGE_COUNTS = (1, 21), (1, 200)
SCAN_DPI = 200
MIN_WORD_RECALL = 0.98  # the fraction of the generated words that `convert` must return from scans
MIN_BASELINE_WORD_RECALL = 0.9
_FOOTER_TOP_POINTS = 810  # `convert` omits the page number below this

# Each baseline defines `extract_text(path)`. A worker uses one thread, as in parseproof.
# `use_cls=False` disables the line orientation classifier, which parseproof does not run either.
_RAPIDOCR_SCRIPT = f"""
import functools, pymupdf, rapidocr
settings = {{"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}}
load_engine = functools.cache(lambda: rapidocr.RapidOCR(params=settings))
def extract_text(path):
    images = (page.get_pixmap(dpi={SCAN_DPI}).tobytes("ppm") for page in pymupdf.open(path))
    return "\\n".join(line for image in images for line in load_engine()(image, use_cls=False).txts)
"""
_PYMUPDF4LLM_SCRIPT = """
import onnxruntime
class SingleThreadOptions(onnxruntime.SessionOptions):
    def __init__(self):
        super().__init__()
        self.intra_op_num_threads = 1
onnxruntime.SessionOptions = SingleThreadOptions
import pymupdf, pymupdf4llm
def extract_text(path):
    document = pymupdf.open(path)
    document.bake()  # moves the fields' values into the page content
    return pymupdf4llm.to_markdown(document, use_ocr=False)
"""
_WORKER_POOL_SCRIPT = """
import json, multiprocessing, os, pathlib
paths = sorted(map(str, pathlib.Path("in").iterdir()))
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    pathlib.Path("baseline.json").write_text(json.dumps(pool.map(extract_text, paths, 1)))
"""
_BASELINE_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    write_scans(scratch_directory / "warm/in", 1)
    time_command(
        [*PARSEPROOF, "convert", "in", "--output", "out"], cwd=scratch_directory / "warm"
    )  # builds environments
    for page_count in SCAN_PAGE_COUNTS:
        yield measure_scans(scratch_directory / f"scans-{page_count}", page_count)
    for page_count in FORM_PAGE_COUNTS:
        yield measure_forms(scratch_directory / f"forms-{page_count}", page_count)


def measure_scans(directory: Path, page_count: int) -> Measurement:
    expected_texts = write_scans(directory / "in", page_count)
    label = f"`convert`, {page_count}-page set of scans at {SCAN_DPI} DPI"
    return _measure_conversion(directory, label, expected_texts, MIN_WORD_RECALL, "bare RapidOCR", _RAPIDOCR_SCRIPT)


def measure_forms(directory: Path, page_count: int) -> Measurement:
    expected_texts = write_forms(directory / "in", page_count)
    label = f"`convert`, {page_count}-page set of filled forms"
    return _measure_conversion(directory, label, expected_texts, 1, "bare pymupdf4llm", _PYMUPDF4LLM_SCRIPT)


def _measure_conversion(
    directory: Path, label: str, expected_texts: list[str], min_word_recall: float, baseline: str, baseline_script: str
) -> Measurement:
    """Time both sides on `directory`/in, whose PDFs contain `expected_texts` in the order of their names."""
    seconds, _ = time_command([*PARSEPROOF, "convert", "in", "--output", "out"], cwd=directory)
    markdown_texts = [path.read_text() for path in sorted(directory.glob("out/*.pdf.md"))]
    assert (recall := _compute_word_recall(expected_texts, markdown_texts)) >= min_word_recall, recall

    command: list[str | Path] = [ensure_environment_python("local"), "-c", baseline_script + _WORKER_POOL_SCRIPT]
    baseline_seconds, _ = time_command(command, cwd=directory, env=_BASELINE_ENVIRONMENT)
    baseline_texts = read_json(directory / "baseline.json", list[str])
    assert (recall := _compute_word_recall(expected_texts, baseline_texts)) >= MIN_BASELINE_WORD_RECALL, recall
    return Measurement(
        label,
        seconds,
        baseline=f"{baseline}, which does less",
        baseline_seconds=baseline_seconds,
        profile=format_step_profile(directory, seconds),
    )


def _compute_word_recall(expected_texts: list[str], actual_texts: list[str]) -> float:
    """Return the fraction of the words in `expected_texts` that occur in the corresponding one of `actual_texts`."""
    expected, actual = (
        Counter((index, word) for index, text in enumerate(texts) for word in re.findall(r"[^\W_]+", text))
        for texts in (expected_texts, actual_texts)
    )
    return (expected & actual).total() / expected.total()


def write_scans(directory: Path, page_count: int) -> list[str]:
    """Write one-page PDFs that contain only a grayscale JPEG of a business document. Return each page's text."""
    directory.mkdir(parents=True)
    texts = []
    for index, kind in enumerate(islice(cycle(["contract", "invoice", "statement"]), page_count)):
        source_page = generate_document(kind, f"{SEED} {index}").pdf[0]
        image = source_page.get_pixmap(dpi=SCAN_DPI, colorspace=pymupdf.csGRAY).tobytes("jpeg", jpg_quality=75)
        with pymupdf.open() as scan:
            scan.new_page(width=source_page.rect.width, height=source_page.rect.height)
            scan[0].insert_image(source_page.rect, stream=image)
            scan.save(directory / f"{index:04}.pdf")
        texts.append(source_page.get_text(clip=(0, 0, source_page.rect.width, _FOOTER_TOP_POINTS)))
    return texts


def write_forms(directory: Path, page_count: int) -> list[str]:
    """Write one-page PDF forms with a filled text field and a check box in each row. Return each form's text."""
    directory.mkdir(parents=True)
    texts = []
    for index in range(page_count):
        form = GeneratedDocument(Random(f"{SEED} form {index}"))
        form.add_page()
        form.print_text(60, 90, f"Expense claim {form.make_number()}", fontsize=16)
        for row_index, item in enumerate(GOODS):
            y, value = 150 + 40 * row_index, f"{form.make_names(1)[0]} {form.make_amount()}"
            form.print_text(60, y, f"Supplier of {item}:")
            _add_field(form.page, pymupdf.PDF_WIDGET_TYPE_TEXT, item, (200, y - 14, 420, y + 6), value)
            form.required_texts.append(value)
            is_paid = form.rng.random() < 0.5
            _add_field(form.page, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, f"{item} paid", (450, y - 10, 462, y + 2), is_paid)
            form.print_text(468, y, "Paid")
        form.pdf.save(directory / f"{index:04}.pdf")
        texts.append("\n".join(form.required_texts))
    return texts


def _add_field(page: pymupdf.Page, field_type: int, name: str, rect: tuple[int, ...], value: str | bool) -> None:
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.rect, field.field_value = field_type, name, pymupdf.Rect(rect), value
    field.text_fontsize, field.border_color = 10, (0, 0, 0)
    page.add_widget(field)
