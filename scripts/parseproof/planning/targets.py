"""Parse a command's Snakemake targets into the runs and modes that they request.

A run is `<dataset>/<model>`, and a mode is a set of requests for each page, such as `single`. A dataset is a
benchmark's name, with `SMOKE_SUFFIX` if only some pages are selected. A full target is under
`results/<dataset>/<model>/`. A short target, such as `results/<mode>/score`, links into the first selected run,
`plan.primary_run`.
"""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import product
from pathlib import Path

from parseproof.errors import UserError
from parseproof.planning.config import SERVER_KINDS, SMOKE_SUFFIX, require_choice, require_model
from parseproof.planning.plan import Plan

_SHORT_SCORE_TARGET = re.compile(r"^results/(?P<mode>[^/]+)/score/?$")
# Requests every configured mode of a run.
_COMPLETION_TARGET = re.compile(r"^results/(?:(?P<run>[^/]+/[^/]+)/)?complete.json$")
_FULL_SCORE_TARGET = re.compile(r"(?:^|/)results/(?P<dataset>[^/]+)/(?P<model>[^/]+)/(?P<mode>[^/]+)/score/?$")


class Targets:
    """The runs, modes and scores that a command requests."""

    def __init__(
        self, plan: Plan, get_targets: Callable[[], Iterable[object]] = list, is_imported: bool = False
    ) -> None:
        """`get_targets` is called lazily, because Snakemake knows the targets only after it has read the rules.

        `is_imported` means that another workflow imports this one, so an unknown target is not an error.
        """
        self.plan, self._get_targets, self._is_imported = plan, get_targets, is_imported
        selected = plan.config["selected"]
        self.datasets = sorted(plan.get_dataset_name(name) for name in selected["benchmarks"])
        self.selected_runs = [
            f"{dataset}/{model}"
            for dataset in map(plan.get_dataset_name, selected["benchmarks"])
            for model in selected["models"]
        ]
        for model, benchmark in product(filter(plan.is_published_download, selected["models"]), selected["benchmarks"]):
            if not plan.has_leaderboard(benchmark):
                raise UserError(
                    f"`{model}` names a leaderboard's row, and the benchmark `{benchmark}` has no leaderboard. "
                    "Use `parsebench-leaderboard` or `parsebench-2`."
                )
        mode_pattern = f"(?P<mode>{'|'.join(plan.mode_names)})"
        self._short_file_pattern = re.compile(rf"(?:^|/)results/{mode_pattern}/")
        self._full_file_pattern = re.compile(rf"(?:^|/)results/(?P<dataset>[^/]+)/(?P<model>[^/]+)/{mode_pattern}/")

    def validate_targets(self, arguments: Iterable[str]) -> None:
        """Raise for an invalid target in `arguments`, which Snakemake would report only as a missing rule."""
        for argument in arguments:
            if argument.startswith("results/"):
                self._find_run_modes(argument)

    def list_inference_modes(self, dataset: str, model: str, mode: str = "single") -> list[str]:
        """Return `single` and the run's requested modes, or else its configured ones. They must include `mode`.

        One inference job runs them all, so the model is loaded once, and all modes share the same response for a page.
        """
        self.plan.require_mode(model, mode)
        requested_modes = [name for run, name in self._requested_run_modes if run == f"{dataset}/{model}"]
        modes = {"single", *(requested_modes or self.plan.list_configured_modes(model))}
        if mode not in modes:
            raise UserError(
                f"A Snakemake rule needs the output of `{model}` in mode `{mode}`. "
                f"Add the target results/{dataset}/{model}/{mode}/score, or add `{mode}` to `modes`."
            )
        return [name for name in self.plan.list_modes(model) if name in modes]

    def is_inferred_together(self, dataset: str, model: str) -> bool:
        """Return whether one inference job covers all selected benchmarks, so that the model is loaded once.

        This requires a server that the job launches, and the same requested modes for each benchmark.
        """
        if not (
            self.plan.get_backend_kind(model) in SERVER_KINDS and len(self.datasets) > 1 and dataset in self.datasets
        ):
            return False
        requested_modes = {
            frozenset(mode for run, mode in self._requested_run_modes if run == f"{name}/{model}")
            for name in self.datasets
        }
        return len(requested_modes) == 1 and all(requested_modes)

    def list_requested_scores(self) -> list[Path]:
        """Return the score directories that the targets build. Other scores of the same run may be out of date."""
        targets = [name for name in self._target_paths if Path(name).name in ("all", "score", "complete.json")]
        run_modes = dict.fromkeys(run_mode for target in targets for run_mode in self._find_run_modes(target))
        return [Path("results", run, mode, "score") for run, mode in run_modes]

    @cached_property
    def _target_paths(self) -> list[str]:
        """The targets as normalized relative paths."""
        return sorted(os.path.relpath(str(target)) for target in self._get_targets())

    @cached_property
    def _requested_run_modes(self) -> list[tuple[str, str]]:
        return [run_mode for target in self._target_paths for run_mode in self._find_run_modes(target)]

    def _find_run_modes(self, target: str) -> list[tuple[str, str]]:
        """Return the (run, mode) pairs that `target` requests."""
        try:
            return self._parse_target(target)
        except UserError:
            if self._is_imported:
                return []
            raise

    def _parse_target(self, target: str) -> list[tuple[str, str]]:
        model = self.plan.config["model"]
        if target == "all":
            return [pair for run in self.selected_runs for pair in self._expand_modes(run)]
        if completion_match := _COMPLETION_TARGET.search(target):
            return self._expand_modes(completion_match["run"] or self.plan.primary_run)
        if short_match := self._short_file_pattern.search(target) or _SHORT_SCORE_TARGET.search(target):
            self.plan.require_mode(model, short_match["mode"])
            return [(self.plan.primary_run, short_match["mode"])]
        if not (full_match := _FULL_SCORE_TARGET.search(target) or self._full_file_pattern.search(target)):
            return []
        # The config's settings that select a subset of the pages, such as `limit`.
        selection = self.plan.get_selection(full_match["dataset"] + SMOKE_SUFFIX)
        if selection and full_match["dataset"] in self.plan.benchmarks:
            raise UserError(
                f"`{next(iter(selection))}` makes this a smoke run (a subset of the pages), "
                "which has its own directory. Use the target "
                f"results/{full_match['dataset']}{SMOKE_SUFFIX}/{full_match['model']}/{full_match['mode']}/score."
            )
        require_choice(full_match["dataset"], self.plan.datasets, "The benchmark")
        require_model(full_match["model"], self.plan.models)
        self.plan.require_mode(full_match["model"], full_match["mode"])
        return [(f"{full_match['dataset']}/{full_match['model']}", full_match["mode"])]

    def _expand_modes(self, run: str) -> list[tuple[str, str]]:
        """Return a (run, mode) pair for each mode that the config selects for the model of `run`."""
        require_model(model := run.partition("/")[2], self.plan.models)
        return [(run, mode) for mode in self.plan.list_configured_modes(model)]
