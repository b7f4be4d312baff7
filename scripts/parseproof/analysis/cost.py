"""Computes the cost and throughput of a run. Unknown values are None, never zero."""

from parseproof.formats.price import Price, compute_token_cost
from parseproof.formats.replies import Cost, Usage
from parseproof.formats.summary import CostSummary


def compute_cost_summary(cost: Cost | None, price: Price | None, page_count: int, gpu_count: int) -> CostSummary:
    """Compute the cost and throughput of the `page_count` pages that have a response.

    `cost` is the run's measured usage: tokens, seconds and any dollars that the service reported. A configured `price`
    takes precedence over those dollars.
    """
    if not page_count:
        return CostSummary()
    dollars = _compute_configured_cost(cost, price, page_count, gpu_count) if price else _sum_reported_cost(cost)
    return CostSummary(
        dollars_per_1000_pages=None if dollars is None else 1000 * dollars / page_count,
        basis=None if dollars is None else "price" if price else "service",
        pages_per_second=page_count / cost.seconds if cost and cost.seconds else None,
    )


def _compute_configured_cost(cost: Cost | None, price: Price, page_count: int, gpu_count: int) -> float | None:
    """Return the total dollars at `price`, or None if a quantity that has a price is unknown."""
    total = Usage()
    # A pass is one kind of request, such as whole pages or crops.
    for usage in cost.passes.values() if cost else ():
        total.add(usage)
    gpu_hours = cost.seconds * max(gpu_count, 1) / 3600 if cost and cost.seconds else 0
    # A quantity of zero means that it was not reported or measured.
    priced_quantities = [
        (price.input, total.prompt_tokens),
        (price.output, total.completion_tokens),
        (price.gpu_hour, gpu_hours),
    ]
    if not all(quantity for unit_price, quantity in priced_quantities if unit_price):
        return None
    return compute_token_cost(total, price) + (price.page or 0) * page_count + (price.gpu_hour or 0) * gpu_hours


def _sum_reported_cost(cost: Cost | None) -> float | None:
    """Return the total dollars that the service reported, or None unless it did so for every kind of request."""
    pass_costs = [usage.dollars for usage in cost.passes.values() if usage.requests] if cost else []
    return sum(dollars or 0.0 for dollars in pass_costs) if pass_costs and None not in pass_costs else None
