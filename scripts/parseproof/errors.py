"""`UserError`, and helpers that format and escape the text of error messages."""

import re
from collections.abc import Mapping, Sequence

_MAX_LISTED_ERRORS = 50
# Control codes, line separators, overrides of the writing direction, and a file name's bytes that are not UTF-8.
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class UserError(Exception):
    """An error that the user can fix, shown without a traceback. Its message names the file, the cause and the fix."""

    def __str__(self) -> str:
        return escape_multiline_text(super().__str__())


def format_errors(causes: Mapping[str, str]) -> str:
    """Format `causes` as indented `name: cause` lines, with a newline before and after, for an error message."""
    lines = [f"{escape_control_characters(name)}: {cause}" for name, cause in list(causes.items())[:_MAX_LISTED_ERRORS]]
    overflow = [f"and {len(causes) - _MAX_LISTED_ERRORS} more"] if len(causes) > _MAX_LISTED_ERRORS else []
    return "".join(f"\n    {line}" for line in lines + overflow) + "\n"


def format_names(names: Sequence[str], max_count: int = 3) -> str:
    """Join the first `max_count` of `names` with commas, and append the count of the rest."""
    return ", ".join(names[:max_count]) + (f" and {len(names) - max_count:,} more" if len(names) > max_count else "")


def escape_control_characters(text: object) -> str:
    """Return `text` as one line, with terminal control characters escaped, as in `\\x1b`."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], str(text))


def escape_multiline_text(text: str) -> str:
    """Escape the control characters in `text`, except its newlines."""
    return "\n".join(map(escape_control_characters, text.split("\n")))
