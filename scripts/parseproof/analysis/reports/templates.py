"""Renders HTML reports from the Jinja templates in `assets`."""

import base64
import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from parseproof.analysis.formatting import (
    DEFECT_LABELS,
    format_dataset_size,
    format_interval,
    format_measurement,
    format_output_totals,
    format_overall_categories,
    format_p_value,
    format_percent,
    format_points,
    format_signed,
    format_value,
    group_settings,
)
from parseproof.analysis.reports.report_files import PAGES_PER_FILE
from parseproof.storage import open_atomic

ASSETS = Path(__file__).parent / "assets"


class PageListRow(NamedTuple):
    """One row of the viewer's page list."""

    page_index: int  # in `Viewer.pages`
    label: str  # shown after the page's title, usually its score
    css_class: str = ""  # colors the label: "good", "bad", "warn" or ""


class ViewerRun(NamedTuple):
    """The location of one run's page data for the viewer."""

    heading: str  # empty if the viewer shows only one run
    directory_url: str  # relative to the report
    page_indexes: Sequence[int] | None = None  # maps an index in `Viewer.pages` to the run's own; None if equal


@dataclass(frozen=True)
class Viewer:
    """The data that `viewer.js`, the report's browser of parsed pages, starts with. It loads each page on demand."""

    runs: Sequence[ViewerRun]
    pages: Sequence[tuple[str, str]]  # each page's key and title
    rows_by_filter: Mapping[str, Sequence[PageListRow]]  # by the filter's name in the drop-down list


def write_report(path: Path, template: str, viewer: Viewer | None = None, **values: Any) -> None:
    """Render `template` with the variables `values` to `path`, as one HTML file with inline CSS and JavaScript."""
    style, *scripts = (
        (ASSETS / name).read_text("utf-8") for name in ("report.css", "marks.js", "page.js", "viewer.js")
    )
    script = "\n".join(['"use strict";', *scripts])
    html = (
        _get_jinja_environment()
        .get_template(template)
        .render(
            style=Markup(style),
            script=Markup(script),
            content_security_policy=_build_content_policy(style, script),
            viewer=viewer and vars(viewer) | {"pagesPerFile": PAGES_PER_FILE},
            **values,
        )
    )
    with open_atomic(path) as file:
        file.write(html.encode())


def make_relative_url(target: Path, report: Path) -> str:
    """Return the URL of `target` relative to `report`, which stays valid if their common parent is moved."""
    return quote(os.fsencode(os.path.relpath(target.resolve(), report.parent.resolve())))


@cache
def _get_jinja_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "measurement": format_measurement,
        "percent": format_percent,
        "p_value": format_p_value,
        "points": format_points,
        "signed": format_signed,
        "interval": format_interval,
        "text": format_value,
        "count": "{:,}".format,
    }
    environment.filters["lookup"] = lambda mapping, key: (mapping or {}).get(key)
    functions = (format_dataset_size, format_output_totals, format_overall_categories, group_settings, zip)
    environment.globals |= {function.__name__: function for function in functions}
    environment.globals["defect_labels"] = list(DEFECT_LABELS.values())
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _build_content_policy(style: str, script: str) -> str:
    """Return a Content Security Policy that allows only `style`, `script` and local images.

    It is a second defence, in case markup in a model's output is not sanitized.
    """
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}' 'strict-dynamic'; "
        "img-src 'self' file:; base-uri 'none'; form-action 'none'"
    )
