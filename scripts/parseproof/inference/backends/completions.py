"""Converts a `ChatCompletion` to a cacheable response, allowing for differences among OpenAI-compatible services.

The SDK does not validate responses, so any field can be None or have another type. Fields that OpenAI does not define
are read with `getattr`. For a malformed body, these functions raise one of `MALFORMED_BODY_ERRORS`.
"""

from typing import Any

import msgspec
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.completion_usage import CompletionUsage, PromptTokensDetails

from parseproof.formats.replies import (
    TRUNCATED_FINISH_REASONS,
    CachedResponse,
    Usage,
    is_exhausted_by_reasoning,
    normalize_finish_reason,
)
from parseproof.formats.response_text import is_only_reasoning
from parseproof.inference.backends.retries import RequestError, TransientError

MALFORMED_BODY_ERRORS = (AttributeError, LookupError, TypeError, ValueError, RecursionError, msgspec.ValidationError)

_ABORTED_FINISH_REASONS = ("abort", "error", "insufficient_system_resource")


def get_embedded_error(completion: ChatCompletion) -> Any:
    """Return the error in the body, if any. A gateway can send HTTP 200 before the model fails."""
    first_choice = completion.choices[0] if completion.choices else None
    return getattr(completion, "error", None) or getattr(first_choice, "error", None)


def parse_completion(completion: ChatCompletion, cache_key: str, seconds: float) -> CachedResponse:
    """Return `completion` as the response to the request `cache_key`, which took `seconds`.

    Raises `RequestError` if the model refused or returned only reasoning, and `TransientError` if the server aborted.
    """
    choice, usage = completion.choices[0], completion.usage or CompletionUsage.construct()
    message = choice.message or ChatCompletionMessage.construct()
    raw_reason: str = choice.finish_reason or ""
    finish_reason = normalize_finish_reason(raw_reason)  # None if the reason is absent or indicates a failure
    parts = _list_content_parts(message.content)
    text = "".join(part.get("text") or "" for part in parts if part["type"] in ("text", "output_text"))

    if refusal := message.refusal or next((part["refusal"] for part in parts if part.get("refusal")), None):
        raise RequestError(f"the model refused: {refusal[:300]!r}")
    if raw_reason and not finish_reason and raw_reason.lower() not in _ABORTED_FINISH_REASONS:
        raise RequestError(f"the service stopped the response (finish reason {raw_reason[:100]!r})")
    fields = {
        "request": cache_key,  # the JSON name of `CachedResponse.cache_key`
        "content": text.encode(errors="replace").decode(),  # JSON can contain a lone surrogate
        "finish_reason": finish_reason,
        "seconds": round(seconds, 3),
        **_get_usage_fields(usage),
    }
    response = msgspec.convert(fields, CachedResponse)  # checks the types, so that the cached row can be read back

    # Gemini can omit `message` when reasoning reaches `max_tokens`. A retry would be billed, and end the same way.
    reasoning_token_count = getattr(usage.completion_tokens_details, "reasoning_tokens", None)
    is_limit_spent_on_reasoning = is_exhausted_by_reasoning(
        response, reasoning_token_count or _count_hidden_reasoning_tokens(usage)
    )
    # Text without any finish reason counts as finished.
    is_finished = choice.message and (finish_reason or (text and not raw_reason))
    if not (is_limit_spent_on_reasoning or is_finished):
        raise TransientError(f"the server aborted the response (finish reason {choice.finish_reason})")
    if is_limit_spent_on_reasoning or is_only_reasoning(text) or (not text.strip() and _has_reasoning(message)):
        hint = "; raise `max_tokens` in the entry's `passes`" if finish_reason in TRUNCATED_FINISH_REASONS else ""
        raise RequestError(f"the response contains only reasoning{hint}")
    return response


def parse_usage(completion: ChatCompletion) -> Usage:
    """Return the usage that `completion` reports, which is empty if it is missing or malformed."""
    try:
        return msgspec.convert(_get_usage_fields(completion.usage or CompletionUsage.construct()), Usage)
    except MALFORMED_BODY_ERRORS:
        return Usage()


def _get_usage_fields(usage: CompletionUsage) -> dict[str, Any]:
    prompt_details = usage.prompt_tokens_details or PromptTokensDetails()
    return {
        "prompt_tokens": usage.prompt_tokens or 0,
        "completion_tokens": (usage.completion_tokens or 0) + _count_hidden_reasoning_tokens(usage),
        "cached_tokens": prompt_details.cached_tokens or 0,
        "cache_write_tokens": prompt_details.cache_write_tokens or 0,
        "dollars": _compute_dollars(usage),
    }


def _list_content_parts(content: str | list[Any] | None) -> list[dict[str, Any]]:
    """Return `content` as typed parts. Some services return a list of parts or strings instead of a string."""
    parts = content if isinstance(content, list) else [content or ""]
    return [{"type": "text"} | ({"text": part} if isinstance(part, str) else part) for part in parts]


def _has_reasoning(message: ChatCompletionMessage) -> bool:
    reasoning = getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None) or ""
    part_types = {part["type"] for part in _list_content_parts(message.content)}
    return bool(str(reasoning).strip() or part_types & {"thinking", "reasoning"})


def _count_hidden_reasoning_tokens(usage: CompletionUsage) -> int:
    """Count the reasoning tokens that are in `total_tokens` but not in `completion_tokens`, as Gemini's are."""
    if not (usage.total_tokens and usage.prompt_tokens):
        return 0
    return max(0, usage.total_tokens - usage.prompt_tokens - (usage.completion_tokens or 0))


def _compute_dollars(usage: CompletionUsage) -> float | None:
    """Return the total charge from OpenRouter's fields, or None if a part of it is unknown.

    With `is_byok` (bring your own key), `cost` is only OpenRouter's fee, and the provider's is in `cost_details`.
    The types are checked, because other gateways use the same field names with other types.
    """
    charges: list[Any] = [getattr(usage, "cost", None)]
    if getattr(usage, "is_byok", None) is True:
        details = getattr(usage, "cost_details", None)
        charges.append(details.get("upstream_inference_cost") if isinstance(details, dict) else None)
    return sum(charges) if all(isinstance(charge, int | float) for charge in charges) else None
