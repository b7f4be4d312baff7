"""Generate seeded pages with varied formulas, and evaluate them with the upstream evaluator's command."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import yaml

from tests.omnidocbench.generated import PageGenerator
from tests.support.workflow import ensure_stage_python

CHECKOUT_VARIABLE = "PARSEPROOF_OMNIDOCBENCH"
SYMBOLS = [*"abcdfkmnxyz0123", r"\alpha", r"\lambda", r"\pi", r"\infty", r"\mathbf{v}", r"\hat{u}", r"\mathbb{R}"]
BINARY_TEMPLATES = [
    *(r"%s + %s", r"%s - %s", r"%s \cdot %s", r"{%s}^{%s}", r"{%s}_{%s}", r"\frac{%s}{%s}", r"\sqrt{%s} %s"),
    *(r"\left( %s \right) %s", r"\sum_{i=%s}^{n} %s", r"\int_{0}^{%s} %s \, dx", r"\sin %s \le %s"),
]
# Typical model errors: a wrong symbol, a missing space or brace, and characters that TeX rejects.
FORMULA_ERRORS = [
    ("x", "y"),
    ("+", "-"),
    ("2", "7"),
    (r"\cdot ", r"\cdot"),
    ("=", "&="),
    ("=", "，="),
    ("}", ""),
    ("^", "_"),
]
# Counts of failures that parseproof adds to the evaluator's metrics.
_DIAGNOSTIC_METRICS = ("untypeset_formulas", "unread_latex_tables")


class FormulaPageGenerator(PageGenerator):
    def generate_term(self, depth):
        if depth == 0 or self.random.random() < 0.15:
            return self.random.choice(SYMBOLS)
        return self.random.choice(BINARY_TEMPLATES) % (self.generate_term(depth - 1), self.generate_term(depth - 1))

    def generate_formula(self):
        """Of ten formulas, one is a matrix, one contains Chinese, and one often needs a larger paper size."""
        left, variant = self.generate_term(2), self.random.randrange(10)
        if variant == 0:
            return rf"{left} = \begin{{pmatrix}} %s & %s \\ %s & %s \end{{pmatrix}}" % tuple(
                map(self.generate_term, [1] * 4)
            )
        terms = " + ".join(self.generate_term(3) for _ in range(6 if variant == 1 else 1))
        return rf"\text{{面积}} {left} = {terms}" if variant == 2 else f"{left} = {terms}"

    def generate_formula_page(self, number, paragraph_count, formula_count, tables=()):
        page = self.generate_page(number, paragraph_count, 35, tables)
        elements = page["layout_dets"]
        for _ in range(formula_count):
            element = {"category_type": "equation_isolated", "latex": f"$$\n{self.generate_formula()}\n$$"}
            elements.insert(self.random.randint(2, len(elements)), element)
        for order, element in enumerate(elements, 1):
            element |= {"order": order, "anno_id": order}
            if formula_count and element["category_type"] == "text_block":
                element["text"] += rf" \({self.generate_term(1)}\)"
        return page

    def add_character_errors(self, text):
        """Add an error to half of the formulas, and change the spacing of all."""
        if not text.startswith("$$"):
            return super().add_character_errors(text)
        errors = [error for error in FORMULA_ERRORS if error[0] in text]
        predicted = text.replace(*self.random.choice(errors), 1) if self.random.random() < 0.5 else text
        return predicted.replace(" + ", "+")


def get_checkout():
    return Path(os.environ[CHECKOUT_VARIABLE]).resolve()


def run_upstream_command(directory, ground_truth, predictions):
    """Run the evaluator's default config on these paths. It writes `result` in `directory`."""
    config = yaml.safe_load((get_checkout() / "configs/end2end.yaml").read_text())
    config["end2end_eval"]["dataset"] |= {
        "ground_truth": {"data_path": str(ground_truth)},
        "prediction": {"data_path": str(predictions)},
    }
    directory.mkdir(parents=True)
    (directory / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    python = ensure_stage_python("omnidocbench_v16")
    variables = {
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "PYTHONPYCACHEPREFIX": str(directory.parent / "bytecode"),
    }
    command = [python, get_checkout() / "pdf_validation.py", "--config", "config.yaml"]
    subprocess.run(command, cwd=directory, env=os.environ | variables, check=True, capture_output=True)


def read_upstream_results(directory):
    """Return the overall score, each page's metrics, and each page's formula and table scores."""

    def read_result(name):
        return json.loads(next(directory.glob(f"result/*_quick_match_{name}.json"), Path(name)).read_bytes())

    page_metrics, scores = defaultdict(dict), defaultdict(list)
    for category in ("text_block", "display_formula", "table", "reading_order"):
        for page, distance in read_result(f"{category}_per_page_edit").items():
            page_metrics[page][f"{category}_Edit_dist"] = distance
    for category, names in (("display_formula", ["CDM"]), ("table", ["TEDS", "TEDS_structure_only"])):
        by_page = defaultdict(list)
        for pair in read_result(f"{category}_result"):
            by_page[pair["image_name"]].append(pair["metric"])
        for page, pairs in by_page.items():
            page_metrics[page] |= {f"{category}_{name}": fmean(pair[name] for pair in pairs) for name in names}
            scores[page] += [pair[names[0]] for pair in pairs]
    return read_result("run_summary")["notebook_metric_summary"]["overall_notebook"], page_metrics, scores


def assert_equal_to_upstream(score_directory, upstream_directory):
    overall, page_metrics, scores = read_upstream_results(upstream_directory)
    assert abs(json.loads((score_directory / "summary.json").read_bytes())["overall"] - overall) < 1e-9
    for page in map(json.loads, (score_directory / "pages.jsonl").read_bytes().splitlines()):
        if page["status"] == "scored":
            actual = {name: value for name, value in page["metrics"].items() if name not in _DIAGNOSTIC_METRICS}
            expected = page_metrics[page["key"]]
            assert actual.keys() == expected.keys(), page["key"]
            assert all(abs(actual[name] - value) < 1e-9 for name, value in expected.items()), page["key"]
            pairs = zip(page["tests"], scores[page["key"]], strict=True)
            assert all(abs(test["score"] - value) < 1e-9 for test, value in pairs), page["key"]
