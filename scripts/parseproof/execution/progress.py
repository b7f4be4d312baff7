"""Report a workflow job's progress as a progress bar, or as events that the `parseproof` command displays."""

import io
import sys
from collections.abc import Iterable
from threading import RLock
from typing import Any

from tqdm import tqdm

from parseproof.execution.events import emit_event, has_listener

tqdm.monitor_interval = 0  # no monitor thread, because jobs fork their workers
tqdm.set_lock(RLock())  # the default multiprocessing lock would start a resource tracker process


def create_progress_bar(title: str, items: Iterable[Any] | None = None, total: int | None = None) -> "tqdm[Any]":
    """Return a progress bar over pages. It appears after two seconds, and refreshes rarely unless stderr is a TTY."""
    if has_listener():  # this process has an event file, which the command reads
        return _EventProgressBar(
            items, desc=title, total=total, file=io.StringIO(), mininterval=1, miniters=1, smoothing=0.1
        )
    refresh_seconds = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, desc=title, total=total, unit="page", delay=2, mininterval=refresh_seconds)


class _EventProgressBar(tqdm):  # type: ignore[misc]
    """Emits an event wherever tqdm would redraw the bar."""

    def display(self, *_: Any, **__: Any) -> None:
        rate, seconds = self.format_dict["rate"], self.format_dict["elapsed"]
        remaining_seconds = (self.total - self.n) / rate if rate and self.total else None
        if self.total != 0:
            # `seconds` is the elapsed time, and `left` the estimated remaining seconds.
            emit_event(stage=self.desc, done=self.n, total=self.total, seconds=seconds, left=remaining_seconds)
