"""Generate seeded pages and predictions in OmniDocBench's layout, and evaluate them with EvalScope's evaluator."""

import json
import math
import random
from pathlib import Path

from parseproof.suites.omnidocbench.evaluator import load_evaluator

METRICS = {
    "text_block": {"metric": ["Edit_dist"]},
    "display_formula": {"metric": ["Edit_dist"]},
    "table": {"metric": ["TEDS", "Edit_dist"]},
    "reading_order": {"metric": ["Edit_dist"]},
}
FORMULAS = [r"x^{2}+\alpha y_{i}", r"\frac{a}{b}=\sum_{k=1}^{n}c_{k}", r"\int_{0}^{\infty}e^{-t}\,dt", r"\mu\le 5"]


def evaluate_dataset(annotations, predictions, match_method="quick_match"):
    """Return the evaluator's summary of all pages, called as by EvalScope's adapter, with None for NaN."""
    summary = (
        load_evaluator("official")
        .end2end_eval.End2EndEvaluator(predictions, annotations, METRICS, match_method)
        .score()
    )
    return {name: None if math.isnan(value) else value for name, value in summary.items() if "CDM" not in name}


def build_annotation(name, language, *elements):
    """Build a page's annotation from (category, content) pairs."""
    fields = {"table": "html", "equation_isolated": "latex"}
    return {
        "layout_dets": [
            {"category_type": kind, "anno_id": order, "order": order, "latex": "", fields.get(kind, "text"): content}
            for order, (kind, content) in enumerate(elements, 1)
        ],
        "page_info": {"image_path": name, "page_attribute": {"language": language}},
        "extra": {"relation": []},
    }


def write_dataset(root, annotations, predictions):
    (root / "predictions").mkdir(parents=True)
    (root / "OmniDocBench.json").write_text(json.dumps(annotations))
    for page, prediction in zip(annotations, predictions, strict=True):
        (root / "predictions" / f"{Path(page['page_info']['image_path']).stem}.md").write_text(prediction)


class PageGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def generate_words(self, count, language="english"):
        if language == "simplified_chinese":
            return "".join(chr(0x4E00 + int(self.random.expovariate(1 / 300))) for _ in range(2 * count))
        letters = "eeeeetttaaaooiinnsshrrdlcumwfgypb"
        return " ".join("".join(self.random.choices(letters, k=self.random.randint(2, 9))) for _ in range(count))

    def generate_table(self, rows, columns):
        lines = [f'<td colspan="{columns}">{self.generate_words(3)}</td>']
        for _ in range(rows - 1):
            cells = [self.generate_words(2), *(f"{self.random.uniform(0, 999):.1f}" for _ in range(columns - 1))]
            lines.append("".join(f"<td>{cell}</td>" for cell in cells))
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

    def generate_page(self, number, paragraph_count, words, tables=(), formulas=0):
        """`tables` lists (rows, columns). Of ten pages, four are English, five Chinese and one mixed."""
        language = ["english", "simplified_chinese"][number % 2] if number % 10 else "en_ch_mixed"
        body = [("table", self.generate_table(*size)) for size in tables]
        body += [("equation_isolated", rf"\[{self.random.choice(FORMULAS)}\]") for _ in range(formulas)]
        for _ in range(paragraph_count):
            inline = rf" \({self.random.choice(FORMULAS)}\)" if formulas else ""
            body.append(
                ("text_block", self.generate_words(self.random.randint(words // 4, 7 * words // 4), language) + inline)
            )
        self.random.shuffle(body)
        top = [("header", self.generate_words(3, language)), ("title", self.generate_words(5, language))]
        return build_annotation(f"page_{number:04}.jpg", language, *top, *body)

    def generate_prediction(self, page, error_rate):
        """Return the page as Markdown, with each block corrupted with probability `error_rate`."""
        blocks = [item.get("html") or item.get("text") or item["latex"] for item in page["layout_dets"]]
        return self.corrupt_blocks("\n\n".join(map(self.add_character_errors, blocks)), error_rate)

    def add_character_errors(self, text):
        """Substitute a few characters; in a table, only digits."""
        substitutions = {"1": "7", "5": "6"} if text.startswith("<") else {"e": "c", "1": "7", "一": "二", "丁": "了"}
        return "".join(substitutions.get(letter, letter) if self.random.random() < 0.1 else letter for letter in text)

    def corrupt_blocks(self, markdown, error_rate):
        blocks = markdown.split("\n\n")
        for index in range(len(blocks)):
            if self.random.random() < error_rate:
                blocks[index] = self._corrupt_block(blocks[index], self.random.choice(blocks))
        return "\n\n".join(blocks)

    def _corrupt_block(self, block, other):
        split_index = self.random.randint(0, len(block))
        if "<table" in block:
            edits = [("<td>", "<td><b>x</b>"), ("</td><td>", " "), ("<td>", '<td rowspan="2">'), ("</tr><tr>", "")]
            return block.replace(*self.random.choice(edits), self.random.randint(1, 3))
        return self.random.choice(
            ["", f"{block[:split_index]}\n\n{block[split_index:]}", f"{block} {other}", other, self.generate_words(12)]
        )


def split_paragraphs(markdown, size=40):
    """Split every block except tables into paragraphs of `size` characters, as some models do at each line."""
    blocks = markdown.split("\n\n")
    fragments = [
        [text] if "<table" in text else [text[offset : offset + size] for offset in range(0, len(text), size)]
        for text in blocks
    ]
    return "\n\n".join(fragment for block in fragments for fragment in block)
