"""Detect and strip response text that is not page content: reasoning, an outer code fence, or a refusal."""

import re

_REASONING_START = re.compile(r"\s*+<(think|thinking|thought)>", re.IGNORECASE)
# A closing tag without an opening tag: some chat templates put `<think>` in the prompt. Within a sentence or in quotes,
# the closing tag is page content.
_UNOPENED_REASONING_END = re.compile(r"""(?<![ `'"(])</think>(?![ `'".,;:)])|</think>[ \t\r]*+(?:\n\s*\n|\Z)""")

# An opening fence that can wrap a whole response. One that names a programming language is page content.
_OUTER_FENCE = re.compile(
    r"(?P<marker>`{3,}+|~{3,}+)[ \t]*+(?P<language>markdown|md|html|latex|plaintext|text|txt|)[ \t\r]*+\n",
    re.IGNORECASE,
)
_FENCE = re.compile(r"^[ \t]*+(?P<marker>`{3,}+|~{3,}+)(?P<language>[^`\n]*+)$", re.MULTILINE)

_MAX_REFUSAL_LENGTH = 600
_APOLOGY_PHRASE = (
    r"(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies|unfortunately|as an ai"
)
_INABILITY_PHRASE = r"i(?:'m| am| was)? (?:can't|can ?not|couldn't|could not|won't|unable to|not able to|don't|do not)"
_TASK_PHRASE = (
    r"assist|help (?:you )?with|comply|fulfill?|transcribe|extract|convert|process|analy[sz]e|do that"
    r"|(?:read|see|view|access|provide|reproduce)\b.{0,60}\b(?:image|text|document|page|content|transcript)\w*"
)
# An optional apology, then an inability, then a task: "I'm sorry, but I can't help with that."
_REFUSAL = re.compile(
    rf"(?:(?:{_APOLOGY_PHRASE})\b.{{0,160}}?\b)?{_INABILITY_PHRASE} (?:\w+ ){{0,3}}?(?:{_TASK_PHRASE})\b"
)


def strip_reasoning(response: str) -> str:
    """Return `response` without its leading `<think>` blocks, or "" if one is unclosed. Later ones are page content."""
    start = 0
    while opening := _REASONING_START.match(response, start):
        closing = re.compile(f"</{opening[1]}>", re.IGNORECASE).search(response, opening.end())
        if not closing:
            return ""
        start = closing.end()
    if not start and "</think>" in response and not response.lstrip().startswith("```"):
        closing = _UNOPENED_REASONING_END.search(response)
        if closing and "<think>" not in response[: closing.start()]:
            start = closing.end()
    return response[start:].lstrip() if start else response


def strip_outer_fence(text: str) -> str:
    """Return `text` without a code fence that wraps all of it. The fences of two separate code blocks are kept."""
    opening = _OUTER_FENCE.match(text)
    if not opening:
        return text
    marker, language = opening["marker"], opening["language"]
    is_markdown = language.lower() in ("markdown", "md")
    inner_fences = [fence for fence in _FENCE.finditer(text, opening.end()) if fence["marker"].startswith(marker)]
    end = len(text)
    # Inner code blocks have fences in pairs, so an unpaired one at the very end closes the outer fence.
    if len(inner_fences) % 2 and inner_fences[-1].end() == end and not inner_fences[-1]["language"]:
        end = inner_fences.pop().start()
    # A lone opening fence that names a language is stripped too: the response was truncated before the closing one.
    elif inner_fences or not language:
        return text
    # The remaining fences must be nested blocks: a closing fence names no language, and an opening one does, unless
    # the outer block is Markdown.
    has_language = [bool(fence["language"].strip()) for fence in inner_fences]
    if any(has_language[1::2]) or not (is_markdown or all(has_language[::2])):
        return text
    return text[opening.end() : end].strip()


def is_only_reasoning(response: str) -> bool:
    """Return whether `response` contains only reasoning. Empty tags, written when reasoning is off, do not count."""
    return not strip_reasoning(response) and bool(re.sub(r"</?\w+>", "", response).strip())


def is_refusal(text: str) -> bool:
    """Return whether all of `text` is a short English statement that the model will not or cannot read the page."""
    text = strip_reasoning(text).strip().lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return len(text) <= _MAX_REFUSAL_LENGTH and bool(_REFUSAL.match(text))
