import pytest

from tests.postprocess.replies import build_markdown, build_prediction, format_block, format_chart

PIPE_TABLE = "| Day | Rain |\n| --- | --- |\n| Mon | <1 |"
HTML_TABLE_CONTENT = (
    '<thead><tr><th scope="col">Day</th><th scope="col">Rain</th></tr></thead>'
    "<tbody><tr><td>Mon</td><td>&lt;1</td></tr></tbody></table>"
)
BOX_ABOVE_CHART = (0.1, 0.35, 0.9, 0.39)


def format_captioned_table(caption):
    return f"<table><caption>{caption}</caption>{HTML_TABLE_CONTENT}"


def test_chart_title_becomes_caption_and_other_metadata_is_retained():
    body = format_chart("title: Wet & dry", "subtitle: mm", "subtitle: dry", "bind: Rain ;  ; y", "", PIPE_TABLE)
    expected = format_chart(
        "subtitle: mm", "subtitle: dry", "bind: Rain ;  ; y", "", format_captioned_table("Wet &amp; dry — mm")
    )
    prediction = build_prediction(format_block("Chart", body))
    assert (prediction.markdown, prediction.blocks[0].text) == (expected, body)


def test_panel_titles_are_added_to_captions():
    panels = ["panel: p1 ; bar ; North ; East", "panel: p2 ; bar"]
    tables = ["table[p1]:", PIPE_TABLE, "table[p2]:", PIPE_TABLE]
    assert build_markdown(format_block("Chart", format_chart("title: T", *panels, *tables))) == format_chart(
        *panels, "table[p1]:", format_captioned_table("T — North ; East"), "table[p2]:", format_captioned_table("T")
    )
    assert build_markdown(format_block("Chart", format_chart(*panels, *tables))) == format_chart(
        *panels, "table[p1]:", format_captioned_table("North ; East"), "table[p2]:", PIPE_TABLE
    )


@pytest.mark.parametrize(
    "body",
    [
        format_chart("subtitle: no title", PIPE_TABLE),
        format_chart("title: T", PIPE_TABLE + " extra |"),
        format_chart("title: T", PIPE_TABLE.replace("Mon", r"a \| b")),
        format_chart("title: T", PIPE_TABLE.replace("Mon", "`a`")),
        format_chart("title: T", "| a |\n| --- |"),
        format_chart("| a | b |\n| - | - |\n| x | 1 (2%) |\n| y | 3 |"),
        format_chart("| a | b |\n| - | - |\n| 1 (2%) | 1 (2%) |\n| 3 (4%) | |"),
        format_chart("title: T", PIPE_TABLE).removesuffix("</chart>").strip(),
    ],
)
def test_unconvertible_chart_is_unchanged(body):
    assert build_markdown(format_block("Chart", body)) == body


def test_value_and_percent_column_is_split():
    body = format_chart("| Kind | Count |", "| - | - |", "| a | 1,200 (16.6%) |", "| b | |", "| c | -3K (2%) |")
    assert build_markdown(format_block("Chart", body)) == format_chart(
        '<table><thead><tr><th rowspan="2" scope="col">Kind</th><th colspan="2" scope="col">Count</th></tr>'
        '<tr><th scope="col">Value</th><th scope="col">Percent</th></tr></thead><tbody>'
        "<tr><td>a</td><td>1,200</td><td>16.6%</td></tr><tr><td>b</td><td></td><td></td></tr>"
        "<tr><td>c</td><td>-3K</td><td>2%</td></tr></tbody></table>"
    )


@pytest.mark.parametrize(("titles", "caption"), [([], "Fig"), (["title: T"], "T — Fig"), (["title: Fig 1"], "Fig 1")])
@pytest.mark.parametrize("order", [1, -1])
def test_caption_above_chart_moves_into_chart(titles, caption, order):
    response = "".join(
        [format_block("Caption", "Fig", BOX_ABOVE_CHART), format_block("Chart", format_chart(*titles, PIPE_TABLE))][
            ::order
        ]
    )
    prediction = build_prediction(response)
    assert prediction.markdown == format_chart(format_captioned_table(caption))
    assert (prediction.raw_out, len(prediction.blocks)) == (response, 2)


@pytest.mark.parametrize(
    ("text", "box", "rows"),
    [
        ("Fig", (0.1, 0.3, 0.9, 0.36), PIPE_TABLE),
        ("Fig", (0.1, 0.81, 0.9, 0.85), PIPE_TABLE),
        ("Fig", (0.8, 0.35, 1, 0.39), PIPE_TABLE),
        ("Fig", BOX_ABOVE_CHART, "| no | rule |"),
        *[
            (text, BOX_ABOVE_CHART, PIPE_TABLE)
            for text in ("**F**", "_F_", "`F`", "F<sup>1</sup>", "[F](x)", r"\alpha", "F\nG")
        ],
    ],
)
def test_distant_or_styled_caption_is_not_moved(text, box, rows):
    assert (
        build_markdown(format_block("Caption", text, box) + format_block("Chart", format_chart(rows)))
        == f"{text}\n\n{format_chart(rows)}"
    )


def test_caption_moves_to_nearest_chart_unless_tied():
    def build_paragraphs(top):
        last = format_block("Chart", format_chart(PIPE_TABLE), (0.1, top, 0.9, 0.7))
        return build_markdown(
            format_block("Chart", format_chart(PIPE_TABLE)) + format_block("Caption", "Fig", BOX_ABOVE_CHART) + last
        ).split("\n\n")

    assert build_paragraphs(0.395) == [format_chart(PIPE_TABLE), format_chart(format_captioned_table("Fig"))]
    assert build_paragraphs(0.4) == [format_chart(PIPE_TABLE), "Fig", format_chart(PIPE_TABLE)]


def test_chart_output_follows_conventions():
    metadata = ["title: T", "panel: p1 ; bar ; North", "axis[p1.x]: Day", "axis[p1.y]: mm ; scale=log"]
    metadata += ["legend[color]: items=Rain", "bind: Rain ; p1 ; y", "annotation: callout ; label=Storm"]
    response = format_block("Caption", "Fig", BOX_ABOVE_CHART) + format_block(
        "Chart", format_chart(*metadata, "", "table[p1]:", PIPE_TABLE)
    )
    assert (
        build_markdown(response, "convert")
        == build_markdown(response, "olmocr")
        == f"Fig\n\nT\n\nmm\n\nStorm\n\nNorth\n\n{PIPE_TABLE}"
    )
    assert build_markdown(response, "omnidocbench") == "Fig"
    assert build_markdown(response, "pulsebench") == (
        "<table><tr><th>Day</th><th>Rain</th></tr><tr><td>Mon</td><td>&lt;1</td></tr></table>"
    )
