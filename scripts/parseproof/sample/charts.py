"""Draw bar and line charts with value labels, from a grid with one column per series and one row per category."""

import pymupdf
from pymupdf import Rect

from parseproof.sample.ground_truth import ChartPoint
from parseproof.sample.typesetting import GREY, LINE_COLOUR, Colour, TextStyle, draw_text, measure_text_width

# Rows of cells. The first row has the series' names, and the first column has the categories.
ChartData = tuple[tuple[str, ...], ...]

# In points:
_CHART_HEIGHT = 150
_LEGEND_HEIGHT = 30
_AXIS_LABEL_HEIGHT = 14
_VALUE_LABEL_HEIGHT = 13

_BAR_GROUP_FRACTION = 0.72  # the fraction of a category's width that its bars cover
_SECONDARY_COLOURS: tuple[Colour, ...] = ((0.93, 0.62, 0.2), (0.6, 0.66, 0.73))
_LABEL_STYLE = TextStyle(size=8, align=0.5)  # centred


def extract_points(grid: ChartData) -> tuple[ChartPoint, ...]:
    """Return each value in `grid` with its category and series."""
    return tuple(
        ChartPoint(row[0], series, value)
        for row in grid[1:]
        for series, value in zip(grid[0][1:], row[1:], strict=True)
    )


def draw_chart(page: pymupdf.Page, grid: ChartData, is_line_chart: bool, accent: Colour, frame: Rect) -> Rect:
    """Draw the chart at the top of `frame`, with `accent` as the first series' colour. Return its bounds."""
    series_names, rows = grid[0][1:], grid[1:]
    colours = (accent, *_SECONDARY_COLOURS)
    plot = Rect(frame.x0, frame.y0 + _LEGEND_HEIGHT, frame.x1, frame.y0 + _CHART_HEIGHT - _AXIS_LABEL_HEIGHT)
    category_width = plot.width / len(rows)
    bar_width = _BAR_GROUP_FRACTION * category_width / len(series_names)
    height_per_unit = plot.height / max(float(point.value) for point in extract_points(grid))
    _draw_legend(page, series_names, colours, frame)
    for series_index in range(len(series_names)):
        x_offset = 0 if is_line_chart else (series_index - (len(series_names) - 1) / 2) * bar_width
        value_positions = [
            (
                plot.x0 + (index + 0.5) * category_width + x_offset,
                plot.y1 - height_per_unit * float(row[series_index + 1]),
            )
            for index, row in enumerate(rows)
        ]
        if is_line_chart:
            page.draw_polyline(value_positions, color=colours[series_index], width=1.6, closePath=False)
        for (x, y), row in zip(value_positions, rows, strict=True):
            if is_line_chart:
                page.draw_circle((x, y), radius=2.4, color=None, fill=colours[series_index])
            else:
                page.draw_rect(
                    (x - bar_width / 2 + 1, y, x + bar_width / 2 - 1, plot.y1), color=None, fill=colours[series_index]
                )
            draw_text(
                page,
                row[series_index + 1],
                _LABEL_STYLE,
                x - category_width,
                y - _VALUE_LABEL_HEIGHT,
                x + category_width,
            )
    page.draw_line(plot.bl, plot.br, color=LINE_COLOUR, width=0.8)
    for index, row in enumerate(rows):
        draw_text(
            page,
            row[0],
            _LABEL_STYLE,
            plot.x0 + index * category_width,
            plot.y1 + 5,
            plot.x0 + (index + 1) * category_width,
        )
    return Rect(frame.x0, frame.y0, frame.x1, frame.y0 + _CHART_HEIGHT)


def _draw_legend(page: pymupdf.Page, series_names: tuple[str, ...], colours: tuple[Colour, ...], frame: Rect) -> None:
    style, x = TextStyle(size=8, colour=GREY), frame.x0
    for name, colour in zip(series_names, colours, strict=False):
        page.draw_rect((x, frame.y0, x + 8, frame.y0 + 8), color=None, fill=colour)
        draw_text(page, name, style, x + 12, frame.y0, frame.x1)
        x += measure_text_width(name, style) + 26
