"""The options that `run`, `plan` and `prepare` share."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from parseproof.cli.config_options import split_config_options
from parseproof.cli.endpoint_options import add_endpoint_options, apply_endpoint_options
from parseproof.cli.spending import add_max_cost_option, require_prices
from parseproof.planning.config import Config, load_config
from parseproof.planning.plan import Plan
from parseproof.planning.targets import Targets

_SELECTION_OPTIONS = {
    "--model": "the models to run; each runs on every benchmark",
    "--benchmark": "the benchmarks to score on; ./NAME is a directory with your own ground truth",
    "--mode": "the modes to run, separated by commas (default: each model's default mode, unless a target is given)",
}
# After these Snakemake options, the word `all` is the option's value and not the target `all`.
_OPTIONS_ACCEPTING_ALL = ("--cores", "-c", "--jobs", "-j", "--quiet", "-q")


@dataclass(frozen=True)
class RunOptions:
    overrides: Config  # the settings from the command line and its config files
    snakemake_arguments: list[str]  # includes the targets, and no config option
    plan: Plan
    target_names: list[str]

    @property
    def targets(self) -> Targets:
        return Targets(self.plan, lambda: self.target_names)


def add_run_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [TARGET ...] [options] [--configfile FILE] [--config KEY=VALUE] [-n] [Snakemake's options]"
    for option, help_text in _SELECTION_OPTIONS.items():
        parser.add_argument(option, metavar="A,B", action="extend", type=_split_names, help=help_text)
    parser.add_argument("--limit", metavar="N", type=int, help="run only N pages of each category (a smoke run)")
    add_max_cost_option(parser)
    add_endpoint_options(parser)
    parser.set_defaults(snakemake=[])  # collects the unknown arguments, for Snakemake


def parse_run_options(arguments: Namespace) -> RunOptions:
    """Resolve the `arguments` that `add_run_options` declares to a validated config and targets."""
    overrides, snakemake_arguments = split_config_options(arguments.snakemake, config={})
    overrides |= _get_selection_overrides(arguments, has_target=bool(find_target_indices(snakemake_arguments)))
    overrides = apply_endpoint_options(arguments, arguments.model or [], overrides)
    plan = Plan(load_config(overrides))
    models = plan.config["selected"]["models"]
    for mode in arguments.mode or ():  # raise unless at least one model supports the mode
        plan.require_mode(next((model for model in models if mode in plan.list_modes(model)), models[0]), mode)
    snakemake_arguments = [_resolve_smoke_target(argument, plan) for argument in snakemake_arguments]
    target_names = [snakemake_arguments[index] for index in find_target_indices(snakemake_arguments)] or ["all"]
    options = RunOptions(overrides, snakemake_arguments, plan, target_names)
    # A score directory is results/<dataset>/<model>/<mode>/score.
    requested_models = [directory.parts[-3] for directory in options.targets.list_requested_scores()]
    require_prices(plan, requested_models or models, arguments.max_cost)
    return options


def _split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _get_selection_overrides(arguments: Namespace, has_target: bool) -> Config:
    """Return the config settings for --model, --benchmark, --mode and --limit.

    If one of these is given without a Snakemake target, `modes` defaults to each model's default mode instead of all.
    """
    values = {
        "model": arguments.model,
        "benchmark": arguments.benchmark,
        "modes": arguments.mode,
        "limit": arguments.limit,
    }
    overrides = {key: value for key, value in values.items() if value is not None}
    return {"modes": "default"} | overrides if overrides and not has_target else overrides


def find_target_indices(snakemake_arguments: list[str]) -> list[int]:
    """Return the indices of the arguments that are Snakemake targets, and not options or their values."""
    return [
        index
        for index, (previous, argument) in enumerate(zip(["", *snakemake_arguments], snakemake_arguments, strict=False))
        if argument.removeprefix("./").startswith(("results/", "resources/"))
        or (argument == "all" and previous not in _OPTIONS_ACCEPTING_ALL)
    ]


def remove_targets(snakemake_arguments: list[str]) -> list[str]:
    target_indices = find_target_indices(snakemake_arguments)
    return [argument for index, argument in enumerate(snakemake_arguments) if index not in target_indices]


def _resolve_smoke_target(argument: str, plan: Plan) -> str:
    """With a page limit (a smoke run), rewrite `results/<benchmark>/...` to `results/<benchmark>-smoke/...`."""
    match argument.removeprefix("./").split("/", 2):
        case ["results", benchmark, rest] if benchmark in plan.benchmarks:
            return f"results/{plan.get_dataset_name(benchmark)}/{rest}"
    return argument
