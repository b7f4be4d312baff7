import json

import nltk
import pytest

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.scoring.aggregate import compute_overall
from parseproof.suites.omnidocbench import evaluator
from parseproof.suites.omnidocbench.pages import list_pages
from parseproof.suites.omnidocbench.saved import read_saved
from parseproof.suites.omnidocbench.scorer import load_rules, make_scorer
from tests.omnidocbench.generated import (
    PageGenerator,
    build_annotation,
    evaluate_dataset,
    split_paragraphs,
    write_dataset,
)
from tests.support.workflow import parseproof

TABLE = "<table><tr><td>a</td><td>b</td></tr></table>"
ENGINES = ["official", "fast"]


def build_scorer(engine="official", **options):
    return make_scorer({"match_method": "quick_match", "bleu": False, "meteor": False} | options, engine, None)


def score_dataset(root, predictions, engine="official", **options):
    """Return the page scores by key, and the summary."""
    scorer, pages = build_scorer(engine, **options), list_pages(root)
    rules, scores = load_rules(root, pages), {}
    scorer.prove([])
    for row in read_saved(root / predictions, pages)[0]:
        verdict = scorer.score(rules[row.key], row)
        names = dict.fromkeys(["key", "source", "document"], row.key)
        scores[row.key] = PageScore(**names, status="scored", measures=verdict.measures, metrics=verdict.metrics)
    return scores, scorer.summarise([*scores.values()])


def assert_engines_match_evaluator(root, annotations, predictions, match_method="quick_match"):
    write_dataset(root, annotations, predictions)
    expected = evaluate_dataset(annotations, predictions, match_method)
    (official, summary), (fast, _) = (
        score_dataset(root, "predictions", name, match_method=match_method) for name in ENGINES
    )
    assert {name: summary.details[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert compute_overall(official.values()) == pytest.approx(summary.overall, abs=1e-9)
    for key, page in official.items():
        assert fast[key].metrics == pytest.approx(page.metrics, abs=1e-9)


@pytest.mark.parametrize(
    ("predictions", "engine"), [("end2end", "official"), ("end2end", "fast"), ("gt_markdown", "fast")]
)
def test_demo_matches_recorded_metrics(shared, predictions, engine):
    root = shared / "data/omnidocbench"
    saved = json.loads((root / f"results/evalscope_1.14.1_{predictions}.json").read_text())
    scores, summary = score_dataset(root, f"predictions/{predictions}", engine)
    assert scores.keys() == saved["per_page"].keys()
    for key, expected_metrics in saved["per_page"].items():
        assert scores[key].metrics == pytest.approx(
            expected_metrics | {"language": scores[key].metrics["language"]}, abs=1e-9
        )
    expected = {name: value for name, value in saved["summary"].items() if "CDM" not in name}
    assert {name: summary.details[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert predictions != "end2end" or round(compute_overall(scores.values()), 4) == 71.2877


@pytest.mark.parametrize("match_method", ["quick_match", "simple_match", "no_split"])
def test_generated_pages_match_evaluator(tmp_path, match_method):
    generator = PageGenerator(match_method)
    pages = [generator.generate_page(n, 6, 20, tables=[(4, 3)] * (n % 3), formulas=n % 4) for n in range(12)]
    predictions = [generator.generate_prediction(page, error_rate=0.4) for page in pages]
    predictions[1:4] = "", split_paragraphs(predictions[2]), "| a | b |\n|---|---|\n| 1 | 2 |\n\n" + predictions[3]
    assert_engines_match_evaluator(tmp_path, pages, predictions, match_method)


def test_mutated_demo_predictions_match_evaluator(shared, tmp_path):
    root, generator = shared / "data/omnidocbench", PageGenerator(0)
    pages = json.loads((root / "OmniDocBench_demo.json").read_text())[::2]
    files = [root / "predictions/end2end" / f"{page['page_info']['image_path'][:-4]}.md" for page in pages]
    assert_engines_match_evaluator(tmp_path, pages, [generator.corrupt_blocks(file.read_text(), 0.3) for file in files])


def test_latex_table_scores_zero_and_deletes_no_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temp").mkdir()
    page, latex = build_annotation("a.jpg", "english", ("table", TABLE)), r"\begin{tabular}{cc} a & b \end{tabular}"
    page["layout_dets"][0]["latex"] = latex
    assert_engines_match_evaluator(tmp_path, [page], [latex])
    assert score_dataset(tmp_path, "predictions")[1].overall == 0
    assert (tmp_path / "temp").is_dir()


def test_overall_excludes_figure_and_mixed_pages_and_accepts_any_suffix(tmp_path):
    pages = [
        build_annotation("a.png", "english", ("text_block", "abcd")),
        build_annotation("figure.jpg", "english", ("figure", "")),
        build_annotation("mixed.jpeg", "en_ch_mixed", ("text_block", "abcd")),
    ]
    write_dataset(tmp_path, pages, ["abcx", "A picture.", ""])
    scores, summary = score_dataset(tmp_path, "predictions")
    assert summary.overall == compute_overall(scores.values()) == 100 * (0.75 + 1) / 2
    assert scores["figure.jpg"].measures == []
    assert summary.details["text_block_Edit_dist_en_ch_mixed"] == 1
    assert summary.details["overall_CH"] is None
    assert "1 of 3 pages" in summary.notes[-1]


def test_empty_prediction_has_all_measures_at_zero():
    page = PageGenerator(0).generate_page(2, 3, 10, tables=[(2, 2)], formulas=1)
    measures = build_scorer().score(page, Prediction(key="a", markdown="")).measures
    assert [(measure.term, measure.earned) for measure in measures] == [
        (("english", name), 0) for name in ("text_block", "display_formula", "table", "reading_order")
    ]


def test_overlap_metrics_without_wordnet_have_null_meteor(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    text = "今天天气很好我们一起去公园散步然后回家吃饭"
    write_dataset(tmp_path, [build_annotation("a.jpg", "simplified_chinese", ("text_block", text))], [text])
    _, summary = score_dataset(tmp_path, "predictions", bleu=True, meteor=True)
    assert (summary.details["text_block_BLEU"], summary.details["text_block_METEOR"]) == (1, None)
    assert "WordNet is not installed" in summary.notes[-1]


def test_meteor_with_wordnet_is_computed(tmp_path, monkeypatch):
    # Equal words match before any synonym is looked up, so a stub without synonyms suffices.
    monkeypatch.setattr(nltk.corpus, "wordnet", type("WordNet", (), {"ensure_loaded": lambda: None}))
    write_dataset(tmp_path, [build_annotation("a.jpg", "english", ("text_block", "tea"))], ["tea"])
    assert score_dataset(tmp_path, "predictions", meteor=True)[1].details["text_block_METEOR"] == 0.5


@pytest.mark.parametrize("engine", ENGINES)
def test_unsupported_evaluator_is_rejected(monkeypatch, engine):
    monkeypatch.setattr(evaluator, "SHA256", "0" * 64)
    with pytest.raises(UserError, match="the only version that is supported"):
        build_scorer(engine)


@pytest.mark.workflow
def test_invalid_table_fails_one_page_and_all_pages_are_exported(tmp_path):
    pages = [build_annotation(name, "english", ("table", TABLE)) for name in ("bad.jpg", "good.png")]
    write_dataset(tmp_path / "set", pages, [TABLE.replace("<td>", '<td colspan="">'), TABLE])
    config = {
        "benchmarks": {"mine": {"suite": "omnidocbench", "path": "set"}},
        "models": {"saved": {"predictions": "set/predictions"}},
        "allow_partial": True,
    }
    mode = tmp_path / "results/mine/saved/single"
    parseproof(
        "run", "results/mine/saved/single/score", "results/mine/saved/single/upstream", cwd=tmp_path, config=config
    )
    summary = json.loads((mode / "score/summary.json").read_text())
    assert (summary["overall"], summary["overall_all_pages"]) == (100, 50)
    assert summary["engine"] == "fast"
    assert list(summary["pages"]["failed_pages"]) == ["bad.jpg"]
    assert sorted(path.name for path in (mode / "upstream").glob("*.md")) == ["bad.md", "good.md"]
    assert (mode / "upstream/good.md").read_text() == TABLE
