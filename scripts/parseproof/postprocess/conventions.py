"""The settings that determine how a page is written as Markdown. Each benchmark declares its own, as does `convert`."""

from typing import Literal

from msgspec import Struct

# The delimiters of formulas: as the model wrote them, `$` and `$$`, or `\( \)` and `\[ \]`.
MathsStyle = Literal["verbatim", "dollars", "brackets"]


class Conventions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The Markdown conventions. The defaults are those of NVIDIA's published ParseBench runs of Nemotron Parse."""

    # For a table or chart that the model parsed twice, from the whole page and from a crop of it: `alternatives` keeps
    # both versions if they differ, and `guarded` keeps only one.
    merge: Literal["alternatives", "guarded"] = "alternatives"
    page_furniture: bool = True  # keep page headers and footers
    maths: MathsStyle = "verbatim"
    # `verbatim` keeps the model's `<chart>` tag and its metadata, and `tables` writes only a chart's titles and data.
    charts: Literal["verbatim", "tables", "omit"] = "verbatim"
    picture_text: bool = True  # keep the text inside pictures
    tables_only: bool = False  # write only the tables, all as HTML
    html_tables: bool = False  # pipe tables become HTML
    unit_spans: bool = True  # write the redundant attributes colspan="1" and rowspan="1"
    null_is_empty: bool = False  # a model response of only `null` is an empty page
    escape_html: bool = False  # escape text that would otherwise render as HTML, a link or an image

    @property
    def published(self) -> bool:
        """Whether to reproduce the output of NVIDIA's published runs exactly, even where NVIDIA's code drops text."""
        return self.charts == "verbatim" and not (self.tables_only or self.escape_html)
