"""Tracks what the jobs of one `parseproof` command spend on requests, and enforces its `--max-cost`.

The budget is passed in an environment variable, so changing it reruns no job. Each job appends its charges to its own
journal file. It closes the file after every charge, so that other nodes on a network file system see the charge.
"""

import asyncio
import os
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from parseproof.errors import UserError
from parseproof.formats.price import Price, compute_token_cost
from parseproof.formats.replies import Usage
from parseproof.storage.journal import append_entry, read_entries_with_offsets

BUDGET_VARIABLE = "PARSEPROOF_BUDGET"
_DOLLAR_DECIMALS = 9  # sums are rounded so that, for example, ten charges of 0.1 reach a limit of 1


class Billing(Struct):
    """How a model is billed. With no `price`, the service must report each request's cost."""

    price: Price | None = None
    gpu_count: int = 1  # multiplies `price.gpu_hour`


class Budget(Struct):
    """The settings that a command passes to its jobs, as JSON in the variable `BUDGET_VARIABLE`."""

    cost_journal_directory: str = ""
    max_dollars: float | None = None  # `--max-cost`; None means unlimited
    billing: dict[str, Billing] = {}  # by model name; other models cost nothing


def read_budget() -> Budget:
    """Return the budget of the command that started this process. Without one, no model is billed."""
    return msgspec.json.decode(os.environ.get(BUDGET_VARIABLE, "{}"), type=Budget)


class Charge(Struct, omit_defaults=True):
    """A journal row: one billed response, and the GPU time since the job's previous row."""

    model: str
    request_dollars: float | None  # None if unknown
    gpu_dollars: float = 0.0


@dataclass
class ModelSpending:
    request_dollars: float = 0.0
    gpu_dollars: float = 0.0
    priced_count: int = 0  # the number of responses whose cost is in `request_dollars`
    unpriced_count: int = 0  # the number of responses whose cost is unknown

    @property
    def mean_request_dollars(self) -> float:
        return self.request_dollars / (self.priced_count or 1)

    @property
    def dollars(self) -> float:
        """The total, in which a response of unknown cost counts as the mean of the others."""
        return self.request_dollars + self.unpriced_count * self.mean_request_dollars + self.gpu_dollars


class CostJournal:
    """The charges of all of a command's jobs. `spending_by_model` and `dollars` are as of the last `refresh`."""

    def __init__(self, directory: Path) -> None:
        self.spending_by_model: dict[str, ModelSpending] = defaultdict(ModelSpending)
        self._directory, self._job_file = directory, directory / f"{secrets.token_hex(8)}.jsonl"
        self._offsets: dict[Path, int] = {}

    @property
    def dollars(self) -> float:
        return round(sum(spending.dollars for spending in self.spending_by_model.values()), _DOLLAR_DECIMALS)

    def add(self, charge: Charge) -> None:
        append_entry(self._job_file, charge)

    def refresh(self) -> None:
        """Read the rows that any job has appended since the last call."""
        for path in self._directory.glob("*.jsonl"):
            for _, end_offset, charge in read_entries_with_offsets(path, Charge, self._offsets.get(path, 0)):
                self._offsets[path], spending = end_offset, self.spending_by_model[charge.model]
                spending.request_dollars += charge.request_dollars or 0.0
                spending.gpu_dollars += charge.gpu_dollars
                spending.priced_count += charge.request_dollars is not None
                spending.unpriced_count += charge.request_dollars is None


class CostMeter:
    """Records the cost of one job's requests to `model`, and enforces `--max-cost` before each request.

    It does nothing unless `budget.billing` lists `model`. A request holds a reservation on the budget from before it
    waits for the rate limiter until it finishes, so that concurrent requests do not overshoot the limit together.
    """

    def __init__(self, model: str = "", budget: Budget | None = None) -> None:
        budget = budget or Budget()
        self._model, self._is_billed = model, model in budget.billing
        self._billing = budget.billing.get(model, Billing())
        self._max_dollars = budget.max_dollars if self._is_billed else None
        self._cost_journal = CostJournal(Path(budget.cost_journal_directory))
        self._gpu_start_time: float | None = None  # the start of the GPU time that has not been charged yet
        self._reserved_count = self._in_flight_count = 0
        self._has_stopped_job = False  # whether `require_budget` has raised
        self._reservation_lock, self._request_finished = asyncio.Lock(), asyncio.Event()

    def require_budget(self) -> None:
        """Raise `UserError` if no further request may be sent. The first call starts the GPU time charge."""
        self._gpu_start_time = self._gpu_start_time or time.monotonic()
        if self._max_dollars is None:
            return
        self._cost_journal.refresh()
        spending = self._cost_journal.spending_by_model[self._model]
        if self._cost_journal.dollars >= self._max_dollars:
            self._has_stopped_job = True
            raise UserError(
                f"--max-cost {self._max_dollars:g} was reached, so no further request was sent. All responses are "
                "cached: run the command again to resume with a new budget."
            )
        if spending.unpriced_count and not spending.priced_count:
            self._has_stopped_job = True
            raise _build_unknown_price_error(self._model, self._billing.price)

    @asynccontextmanager
    async def reserve_budget(self) -> AsyncIterator[None]:
        """Hold a reservation during the block. Wait first if the existing ones are expected to use up the budget."""
        async with self._reservation_lock:
            self.require_budget()
            while self._reserved_count and self._is_budget_fully_reserved():
                await self._wait_until_request_finishes()
                self.require_budget()
            self._reserved_count += 1
        try:
            yield
        finally:
            self._reserved_count -= 1
            self._request_finished.set()

    @contextmanager
    def track_request(self) -> Iterator[None]:
        """Check the budget again, then count a request as in flight. Use it within `reserve_budget`."""
        self.require_budget()
        self._in_flight_count += 1
        try:
            yield
        finally:
            self._in_flight_count -= 1

    def record_usage(self, usage: Usage) -> None:
        """Charge one response, whether or not it is usable."""
        if not self._is_billed:
            return
        price, now = self._billing.price, time.monotonic()
        gpu_hours = self._billing.gpu_count * (now - (self._gpu_start_time or now)) / 3600
        self._gpu_start_time = now
        gpu_dollars = gpu_hours * price.gpu_hour if price and price.gpu_hour else 0.0
        self._cost_journal.add(Charge(self._model, _compute_request_cost(usage, price), gpu_dollars))

    async def drain_requests(self) -> None:
        """If the budget stopped the job, wait for the requests in flight: they are billed, and should be cached."""
        while self._has_stopped_job and self._in_flight_count:
            await self._wait_until_request_finishes()

    def _is_budget_fully_reserved(self) -> bool:
        """Return whether this job's reservations may use up the budget. True until a first cost is known."""
        if self._max_dollars is None:
            return False
        spending = self._cost_journal.spending_by_model[self._model]
        expected_dollars = self._cost_journal.dollars + self._reserved_count * spending.mean_request_dollars
        return not spending.priced_count or round(expected_dollars, _DOLLAR_DECIMALS) >= self._max_dollars

    async def _wait_until_request_finishes(self) -> None:
        self._request_finished.clear()
        await self._request_finished.wait()


def _build_unknown_price_error(model: str, price: Price | None) -> UserError:
    if price:
        return UserError(
            f"--max-cost cannot be enforced: `{model}` has a price per token, but its service reports no token counts. "
            f"Set only `models.{model}.price.page`, or remove --max-cost."
        )
    return UserError(
        f"--max-cost cannot be enforced: `{model}` has no price, and its service reports no cost. "
        f"Set `models.{model}.price`, as in `--config 'models.{model}.price={{input: 0.5, output: 2}}'` "
        "(dollars per million tokens) or `{page: 0.01}`, or remove --max-cost."
    )


def _compute_request_cost(usage: Usage, price: Price | None) -> float | None:
    """Return the dollars that one request cost, or None if unknown. `price.page` applies to each request."""
    if price is None or ((price.input or price.output) and not usage.prompt_tokens):
        return usage.dollars
    return compute_token_cost(usage, price) + (price.page or 0.0)
