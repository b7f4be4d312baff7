"""Checks that each number is the same in the terminal, HTML, Markdown, CSV, JSON and `load_results`."""

import csv
import json
import re
from urllib.parse import unquote

import pandas as pd
import pytest
from lxml import html
from markdown_it import MarkdownIt

import parseproof
from parseproof.analysis.reports.ranking import write_overview
from parseproof.analysis.terminal import format_score_tables
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, RuleResult
from tests.analysis.runs import make_page, make_score

CATEGORIES = {"recall": (), "tables": ("tables",), "text": ("text",)}
ROW_COUNT = 12
# By model, in rank order: the number of unscored rows, their status, and whether their predictions are empty.
RUNS = {
    "complete": (0, "scored", False),
    "partial": (3, "failed", False),
    "mostly-empty": (10, "missing", True),
    "all-empty": (ROW_COUNT, "missing", True),
}
DRAFT_WARNING = "The ground truth began as the output of `complete`."


def write_run(directory, model, further_pages):
    unscored_count, status, is_empty = RUNS[model]
    pages, predictions = [], []
    for index in range(ROW_COUNT):
        is_scored = index >= unscored_count
        earned = (0.5 + index / 31) * is_scored
        page = make_page(f"p{index:02}", None, status="scored" if is_scored else status)
        page.measures = [Measure(category=name, term=term, earned=earned) for name, term in CATEGORIES.items()]
        page.measures = [measure for measure in page.measures if index % 2 or measure.category != "tables"]
        page.tests = [RuleResult(id=f"t{index}", type="present", score=float(is_scored))]
        page.further_pages = further_pages if index == 0 else []
        pages.append(page)
        if is_scored or is_empty:
            predictions.append(Prediction(key=page.key, markdown="Some text" * is_scored))
    return make_score(directory / model, pages, predictions, model=model, allow_absent=True, notes=[DRAFT_WARNING])


@pytest.fixture(scope="module", params=[[], ["second", "third"]], ids=["pages", "documents"])
def scores(request, tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    scores = [write_run(results, model, request.param) for model in RUNS]
    write_overview(scores, results / "overview")
    return scores


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_html_rows(root, table_path):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in root.xpath(f"{table_path}//tr[td]")]


def read_terminal_rows(text, heading):
    lines = text[text.index(heading) :].partition("\n\n")[0].splitlines()[2:]
    return [re.split(r" {2,}", line.strip()) for line in lines]


def format_range(interval, sign=""):
    return f"{interval[0]:{sign}.2f} to {interval[1]:{sign}.2f}"


@pytest.mark.parametrize("index", range(len(RUNS)), ids=RUNS)
def test_ranking_numbers_agree(scores, run_compare, index):
    overview, model = scores[0].parents[1] / "overview", list(RUNS)[index]
    ranking = run_compare(*scores, "--json")
    run = ranking["runs"][index]
    summary = json.loads((scores[index] / "summary.json").read_text())
    assert (run["name"], run["rank"], run["score"]) == (model, index + 1, summary["overall_all_pages"])
    assert run["interval"] == summary["intervals"]["overall_all_pages"]

    gap_low, gap_high = run["gap_interval"] or (None, None)
    expected_values = {name: run[name] for name in ("rank", "best_rank", "worst_rank", "gap", "gap_p_value", "scored")}
    expected_values |= {"overall_all_pages": run["score"], "low": run["interval"][0], "high": run["interval"][1]}
    expected_values |= {"gap_low": gap_low, "gap_high": gap_high, **run["outputs"]}
    expected_values |= {name: ranking[name] for name in ("pages", "documents", "total")}
    expected_values |= {f"{name} score": score for name, score in run["categories"].items()}
    csv_row, frame_row = read_csv(overview / "leaderboard.csv")[index], parseproof.load_results(scores).iloc[index]
    assert {name: float(csv_row[name]) if csv_row[name] else None for name in expected_values} == expected_values
    assert {name: None if pd.isna(frame_row[name]) else frame_row[name] for name in expected_values} == expected_values

    score, interval, scored = f"{run['score']:.2f}", format_range(run["interval"]), f"{run['scored']} of {ROW_COUNT}"
    gap, gap_interval = f"{run['gap']:+.2f}", index and format_range(run["gap_interval"], "+")
    cells = [str(index + 1), model, score, interval, f"{gap} ({gap_interval})" if index else "leader", scored]
    category_cells = [model, *(f"{run['categories'][name]:.2f}" for name in CATEGORIES)]
    markdown = html.fromstring(MarkdownIt().enable("table").render((overview / "leaderboard.md").read_text()))
    report, terminal_texts = html.parse(overview / "report.html"), [run_compare(*scores), format_score_tables(scores)]
    for text in terminal_texts:
        assert read_terminal_rows(text, "Rank")[index] == cells
        assert read_terminal_rows(text, "By category")[index] == category_cells
    assert read_html_rows(markdown, "//table[1]")[index][:6] == cells
    assert read_html_rows(markdown, "//table[2]")[index] == category_cells
    assert read_html_rows(report, "//table[contains(@class, 'categories')]")[index] == category_cells
    name_cell, *html_cells = read_html_rows(report, "//table[contains(@class, 'ranks')]")[index]
    assert name_cell.startswith(f"{index + 1} {model}")
    assert (scored in name_cell) == bool(index)
    assert html_cells[:2] == [score + interval, f"{gap} {gap_interval}" if index else "leader"]

    sentences = [ranking["sentence"], *ranking["notes"], "Overall combines tables, text. It excludes recall."]
    assert DRAFT_WARNING in sentences
    for text in (*terminal_texts, markdown.text_content(), report.xpath("string(//main)")):
        assert all(part in text for part in (*sentences, f"{ranking['pages']} pages from {ROW_COUNT} documents"))


@pytest.mark.parametrize("index", range(len(RUNS)), ids=RUNS)
def test_score_numbers_agree(scores, run_compare, index):
    summary = run_compare(scores[index], "--json")
    assert summary == json.loads((scores[index] / "summary.json").read_text())
    report, text, counts = html.parse(scores[index] / "report.html"), run_compare(scores[index]), summary["pages"]
    terminal = dict(row for row in read_terminal_rows(text, "single") if len(row) == 2)
    cards = {card[0].text: [part.text for part in card[1]] for card in report.xpath("//dl/div")}
    overall, interval = f"{summary['overall_all_pages']:.2f}", format_range(summary["intervals"]["overall_all_pages"])
    assert (terminal["overall"], terminal["95% interval"]) == (overall, interval)
    assert next(iter(cards.items())) == ("Overall", [overall, f"95% interval {interval}"])
    scored = f"{ROW_COUNT - RUNS[summary['model']][0]} of {ROW_COUNT}"
    assert terminal[f"{counts['unit']}s scored"] == cards[f"{counts['unit'].title()}s scored"][0] == scored
    size = f"{run_compare(*scores, '--json')['pages']} pages from {ROW_COUNT} documents"
    assert size in text
    assert size in report.xpath("string(//header)")

    filters, page_rows = (
        json.loads(report.xpath("string(//*[@id='index'])"))["rows_by_filter"],
        read_csv(scores[index] / "pages.csv"),
    )
    rows = read_html_rows(report, "//table[@id='categories']")
    assert [row[0] for row in rows] == list(CATEGORIES)
    for name, score, _, category_interval, count in rows:
        category = summary["categories"][name]
        assert terminal[name] == score == f"{category['score_all_pages']:.2f}"
        assert category_interval == format_range(category["interval_all_pages"])
        assert int(count) == category["count_all_pages"] == len(filters[f"Category: {name}"])
        assert int(count) == sum(bool(row[f"{name} score"]) for row in page_rows)
    assert len(filters["Empty"]) == summary["outputs"]["empty"] == summary["replies"]["empty"] == counts["empty"]


def test_each_gap_opens_comparison_with_same_numbers(scores, run_compare):
    overview = scores[0].parents[1] / "overview"
    links = html.parse(overview / "report.html").xpath("//a[contains(@href, 'pair-')]")
    assert len(links) == 3 + 6
    for link in links:
        a, b = (scores[int(number) - 1] for number in re.findall(r"\d+", link.get("href"))[1:])
        comparison = run_compare(a, b, "--json")
        row = read_html_rows(
            html.parse(overview / unquote(link.get("href"))), "//table[contains(@class, 'differences')]"
        )[0]
        assert list(filter(None, row)) == read_terminal_rows(run_compare(a, b), "Score  ")[0]
        assert row[3] == link.text == f"{comparison['difference']:+.2f}"
        assert row[5] == format_range(comparison["interval"], "+")


def test_empty_predictions_are_not_called_failed_or_missing(scores, run_compare):
    assert re.search(r"mostly-empty has 10 unscored \w+ of 12 \(10 empty\)", run_compare(*scores))


@pytest.mark.parametrize(("level", "file_name"), [("page", "pages.csv"), ("test", "tests.csv")])
def test_load_results_has_rows_of_csv_exports(scores, level, file_name):
    frame = parseproof.load_results(str(scores[0].parents[1]), level=level)
    assert len(frame) == ROW_COUNT * len(RUNS)
    expected = pd.read_csv(scores[1] / file_name)
    actual = frame[frame["model"] == "partial"]
    assert set(actual["directory"]) == {str(scores[1])}
    assert set(expected) < set(actual)
    assert (list(actual["key"]), list(actual["score"])) == (list(expected["key"]), list(expected["score"]))


def test_load_results_rejects_bad_arguments(scores, tmp_path):
    with pytest.raises(UserError, match="contains no score directory"):
        parseproof.load_results([tmp_path])
    with pytest.raises(UserError, match="not 'slice'"):
        parseproof.load_results(scores, level="slice")
