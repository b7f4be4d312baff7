"""A model's `price` in the config, and the cost of tokens at that price."""

from msgspec import Struct

from parseproof.formats.replies import Usage


class Price(Struct, kw_only=True):
    """Prices in dollars. The components that are set are summed."""

    input: float | None = None  # per million prompt tokens
    output: float | None = None  # per million completion tokens
    cached_input: float | None = None  # per million tokens read from the prompt cache; defaults to `input`
    cache_write: float | None = None  # per million tokens written to the prompt cache; defaults to `input`
    page: float | None = None  # per page; --max-cost counts it for each request, including crops
    gpu_hour: float | None = None


def compute_token_cost(usage: Usage, price: Price) -> float:
    """Return the dollars that the tokens of `usage` cost at `price`."""
    input_rate = price.input or 0.0
    return (
        input_rate * max(0, usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens)
        + (input_rate if price.cached_input is None else price.cached_input) * usage.cached_tokens
        + (input_rate if price.cache_write is None else price.cache_write) * usage.cache_write_tokens
        + (price.output or 0.0) * usage.completion_tokens
    ) / 1e6
