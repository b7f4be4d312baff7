"""`Block`, the form in which a page element is stored in a parser's output, and the decoding `Status`."""

from dataclasses import dataclass
from typing import Literal

from parseproof.document.box import Box

# The outcome of decoding a model's response.
# `partial`: decoded, with errors. `raw_fallback`: not in the parser's format, so the raw text is used.
Status = Literal["ok", "partial", "empty", "raw_fallback"]


@dataclass(frozen=True, slots=True)
class Block:
    """One element of a page. `label` is its class, such as Text, Section-header or Table."""

    label: str
    box: Box | None  # in fractions of the page's width and height
    text: str
