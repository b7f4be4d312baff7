"""Time `parseproof postprocess` on one core, on generated page and crop responses."""

import os
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import PARSEPROOF, SEED, Measurement, time_command
from parseproof.document.block import Block
from parseproof.document.box import Box, Window
from parseproof.document.page import CROPPED_KINDS
from parseproof.document.table import Cell, Table
from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import CropReply, Reply
from parseproof.parsers.nemotron.grammar import encode
from parseproof.parsers.nemotron.tabular import write_tabular
from parseproof.storage import read_rows, write_rows

PAGE_COUNTS = (2078, 20_000)
PAGE_SIZE = (1275, 1650)
TARGET_PAGES_PER_SECOND = 500


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    core = min(os.sched_getaffinity(0))
    output_path = scratch_directory / "predictions.jsonl.gz"
    for page_count in PAGE_COUNTS:
        direct_path, crops_path = (
            scratch_directory / f"direct{page_count}.jsonl.gz",
            scratch_directory / f"crops{page_count}.jsonl",
        )
        region_counts = _write_responses(page_count, direct_path, crops_path)
        for benchmark in ("parsebench", "olmocr"):
            options: list[str | Path] = ["--direct", direct_path, "--crops", crops_path, "--output", output_path]
            command = [*PARSEPROOF, "postprocess", *options, "--benchmark", benchmark]
            seconds, _ = time_command(command, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
            _assert_predictions(output_path, region_counts, has_alternatives=benchmark == "parsebench")
            yield Measurement(
                f"Postprocessing, {page_count:,} pages with crops, in the output conventions of `{benchmark}`",
                seconds,
                TARGET_PAGES_PER_SECOND,
                page_count=page_count,
            )


def _write_responses(page_count: int, direct_path: Path, crops_path: Path) -> list[int]:
    """Write responses, and return each page's region count. As in ParseBench, 25% have tables and 25% charts."""
    rng = random.Random(f"{SEED} {page_count}")
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 10))) for _ in range(5000)]
    page_responses, crop_responses, region_counts = [], [], []
    for index in range(page_count):
        key, blocks = f"page_{index:06}", _generate_page(rng, words, (*CROPPED_KINDS, None, None)[index % 4])
        cropped = [block for block in blocks if block.label in CROPPED_KINDS]
        page_responses.append(Reply(key=key, raw_out=encode(blocks), finish_reason="stop"))
        crop_responses += [_generate_crop_response(rng, key, block) for block in cropped]
        region_counts.append(len(cropped))
    write_rows(direct_path, page_responses)
    write_rows(crops_path, crop_responses)
    return region_counts


def _generate_page(rng: random.Random, words: list[str], region_label: str | None) -> list[Block]:
    def generate_phrase(min_word_count: int, max_word_count: int) -> str:
        return " ".join(rng.choices(words, k=rng.randint(min_word_count, max_word_count)))

    labeled_texts = [("Page-header", generate_phrase(2, 6)), ("Section-header", generate_phrase(2, 8))]
    for _ in range(rng.randint(3, 8) if region_label else rng.randint(8, 24)):
        sentence, style = generate_phrase(5, 50), rng.choice(["**{}**", "_{}_", "{}<sup>1</sup>", "$x_1$ {}"])
        text = f"{sentence} {style.format(generate_phrase(1, 3))}."
        labeled_texts.append(("List-item", f"• {text}") if rng.random() < 0.25 else ("Text", text))
    for _ in range(rng.randint(1, 2) if region_label else 0):
        width, height = rng.randint(3, 10), rng.randint(4, 30)
        rows = [[generate_phrase(1, 2) for _ in range(width)]]
        rows += [[generate_phrase(1, 4), *(_generate_number(rng) for _ in range(width - 1))] for _ in range(height)]
        body = (
            ("Table", _format_table(rng, rows))
            if region_label == "Table"
            else ("Chart", _format_chart(generate_phrase(3, 8), rows))
        )
        labeled_texts += [("Caption", generate_phrase(4, 12)), body]
    block_height = 1 / len(labeled_texts)
    return [
        Block(label, Box(0.1, index * block_height, 0.9, (index + 0.9) * block_height), text)
        for index, (label, text) in enumerate(labeled_texts)
    ]


def _generate_number(rng: random.Random) -> str:
    return rng.choice(["{:,.0f}", "{:.2f}", "{:.0f}", "${:,.0f}", "{:.1f}%", ""]).format(rng.uniform(0, 9000))


def _format_table(rng: random.Random, rows: list[list[str]]) -> str:
    """Return `rows` as a LaTeX `tabular` with a two-row header, which is how Nemotron writes tables."""
    column_names, *data_rows = rows
    group_header = [
        Cell(column_names[0], rowspan=2, header=True),
        Cell("Total", colspan=len(column_names) - 1, header=True),
    ]
    header = [group_header, [Cell(name, header=True) for name in column_names[1:]]]
    body = write_tabular(Table([*header, *([Cell(text) for text in row] for row in data_rows)]))
    return body.replace(
        "Total", "**Total** (%)" if rng.random() < 0.1 else "**Total**"
    )  # 10% get an unescaped %, which strict LaTeX parsing rejects


def _format_chart(title: str, rows: list[list[str]]) -> str:
    column_names, *data_rows = [row[:5] for row in rows[:13]]
    metadata = [
        f"title: {title}",
        f"axis[x]: {column_names[0]}",
        *(f"bind: {name} ;  ; y" for name in column_names[1:]),
    ]
    table = [f"| {' | '.join(row)} |" for row in (column_names, ["---"] * len(column_names), *data_rows)]
    return "\n".join(['<chart type="grouped_bar">', *metadata, "", *table, "</chart>"])


def _generate_crop_response(rng: random.Random, key: str, block: Block) -> CropReply:
    """Generate a crop response that differs from `block` in a few digits, or in many."""
    assert block.box
    window = Window(*(round(value * size) for value, size in zip(block.box, PAGE_SIZE * 2, strict=True)))
    text = block.text.replace("0 ", "1 ") if rng.random() < 0.6 else block.text.replace("0", "8")
    response_text = encode([Block(block.label, Box(0.01, 0.01, 0.99, 0.99), text)])
    return CropReply(
        key=key, raw_out=response_text, label=block.label, box=block.box, window=window, page_size=PAGE_SIZE
    )


def _assert_predictions(output_path: Path, region_counts: list[int], has_alternatives: bool) -> None:
    """Assert that each page has one table per region, or up to two with `has_alternatives`."""
    for row, region_count in zip(read_rows(output_path, Prediction), region_counts, strict=True):
        table_count = row.markdown.count("<table>") + row.markdown.count("\n| ---")
        assert row.status == "ok"
        assert region_count <= table_count <= region_count * (1 + has_alternatives)
