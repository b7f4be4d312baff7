"""The base of every stored format."""

from typing import Literal

from msgspec import Struct


class Record(Struct, kw_only=True):
    """A JSON file, or one row of a JSON Lines file."""

    format_version: Literal[1] = 1
