"""Regular expression fragments for the code, maths and braces in Markdown and LaTeX.

All match in linear time: quantifiers never backtrack, and a search for a closing delimiter ends at the next opening
delimiter.
"""

_FENCED_BLOCK = (
    r"^[ \t]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)(?s:.*?)(?P<fence_end>\n[ \t]*+(?P=fence)[`~]*+[ \t\r]*+$|\Z)"
)
_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)"
# A fenced code block or an inline code span, as the group `code`. `fence_end` is empty if the block is unclosed.
CODE_PATTERN = rf"(?P<code>(?m:{_FENCED_BLOCK})|{_CODE_SPAN})"

# A formula between `$$`, `$`, `\( \)` or `\[ \]`, as the group `maths`. Brackets may be doubled: `\[\[x\]\]`. An
# opening `$` must precede, and a closing `$` must follow, a non-space character, so "$5 to $6" is not maths.
MATHS_PATTERN = (
    r"(?P<maths>\$\$(?:[^$\\]++|\\[\s\S]|\$(?!\$))++\$\$"
    r"|\$(?!\s)(?:[^$\\\n]++|\\.)++(?<![\s(])\$(?!\d)"
    r"|\\\((?P<round>\s*+\\\()?(?:[^\\]++|\\[^()])++\\\)(?(round)\s*+\\\))"
    r"|\\\[(?P<square>\s*+\\\[)?(?:[^\\]++|\\[^\[\]])++\\\](?(square)\s*+\\\]))"
)

# A backslash, backtick or dollar sign that is escaped, and so starts neither code nor maths.
ESCAPED_DELIMITER_PATTERN = r"\\[\\`$]"


def build_nested_pattern(opening: str, closing: str, text_pattern: str, depth: int) -> str:
    """Build a pattern for the content between `opening` and `closing`, with pairs nested up to `depth` levels.

    `text_pattern` matches the text between the delimiters.
    """
    pattern = rf"(?:{text_pattern})*+"
    for _ in range(depth):
        pattern = rf"(?:{text_pattern}|{opening}{pattern}{closing})*+"
    return pattern


# The content of a LaTeX argument: text in which all unescaped braces are paired.
BALANCED_BRACES_PATTERN = build_nested_pattern(r"\{", r"\}", r"[^{}\\]++|\\[\s\S]", depth=10)
