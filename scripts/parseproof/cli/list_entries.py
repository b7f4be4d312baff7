"""Show the models and the benchmarks, with their requirements. Use --configfile to include custom entries.

Also show each public leaderboard that was already downloaded to this working directory.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tabulate import tabulate

from parseproof.analysis.leaderboard import ROW_HEADINGS, format_row_cells
from parseproof.analysis.terminal import join_paragraphs
from parseproof.cli.config_options import load_user_config
from parseproof.cli.workflow import run_workflow
from parseproof.errors import escape_control_characters
from parseproof.formats.leaderboard import Leaderboard
from parseproof.formats.run_files import PUBLISHED_PREFIX
from parseproof.planning.config import Config, get_backend_kind, get_program_plugin, read_suite, require_choice
from parseproof.planning.parsers import list_parser_names, load_built_in_models, read_parser
from parseproof.planning.plan import Plan
from parseproof.storage import read_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--leaderboard", metavar="BENCHMARK", help="fetch this benchmark's leaderboard, and show only it"
    )
    parser.set_defaults(snakemake=[])  # receives the arguments that are passed to Snakemake, such as --configfile


def main(arguments: Namespace) -> int:
    plan = Plan(load_user_config(arguments.snakemake))
    leaderboard_paths = {
        name: Path(f"resources/leaderboards/{name}.json") for name in filter(plan.has_leaderboard, plan.benchmarks)
    }
    if name := arguments.leaderboard:
        require_choice(name, leaderboard_paths, "--leaderboard")
        if status := run_workflow([str(leaderboard_paths[name]), *arguments.snakemake]):
            return status
        print(_format_leaderboard(name, leaderboard_paths[name]))
        return 0
    _print_entries(plan.config)
    print(
        f"The model `{PUBLISHED_PREFIX}PIPELINE` downloads the predictions of a leaderboard's row. "
        "To list the rows: parseproof list --leaderboard parsebench-2"
    )
    for name, path in leaderboard_paths.items():
        if path.is_file():
            print(f"\n{_format_leaderboard(name, path)}")
    return 0


def _format_leaderboard(benchmark: str, path: Path) -> str:
    leaderboard = read_json(path, Leaderboard)
    if not leaderboard.rows:
        return f"The scorer repository of {benchmark} has no leaderboard at commit {leaderboard.revision}."
    rows = [
        [escape_control_characters(cell) for cell in format_row_cells(position, row)]
        for position, row in enumerate(leaderboard.rows, 1)
    ]
    return join_paragraphs(
        [f"Leaderboard of {benchmark}: scorer {leaderboard.scorer_commit}, dataset {leaderboard.dataset_revision}"],
        tabulate(rows, ROW_HEADINGS, disable_numparse=True).split("\n"),
    )


def _print_entries(config: Config) -> None:
    built_in_models = load_built_in_models()
    model_rows = [
        _format_model_row(name, entry, name in built_in_models) for name, entry in sorted(config["models"].items())
    ]
    # Parsers that a custom model entry selects with a key of their own, such as `command`.
    entry_key_rows = [
        (
            f"{parser['entry_key']['name']}: ...",
            "single",
            parser.get("needs", "a CPU"),
            parser["licence"],
            _format_run_for_real(parser),
        )
        for parser in map(read_parser, list_parser_names())
        if "entry_key" in parser
    ]
    benchmark_rows = [_format_benchmark_row(name, entry) for name, entry in config["benchmarks"].items()]
    print(
        tabulate(
            model_rows + entry_key_rows, ["Model", "Modes", "Needs", "Licence", "Run for real"], disable_numparse=True
        )
    )
    print()
    print(tabulate(benchmark_rows, ["Benchmark", "Pages", "Needs", "Licence", "Run for real"], disable_numparse=True))
    print('\n"Run for real" is yes if it has been run with the real weights, or on the whole dataset.')


def _format_model_row(name: str, entry: Config, is_built_in: bool) -> tuple[str, ...]:
    parser = read_parser(get_program_plugin(entry) or entry["protocol"])
    modes = ["single"] if get_backend_kind(entry) == "predictions" else read_parser(entry["protocol"])["modes"]
    licence_and_run_for_real = (parser["licence"], _format_run_for_real(parser)) if is_built_in else ("", "")
    return name, ", ".join(modes), _format_requirements(entry, parser), *licence_and_run_for_real


def _format_requirements(entry: Config, parser: Config) -> str:
    server = entry.get("server") or {}
    match get_backend_kind(entry):
        case "predictions" | "replies":
            return "nothing (saved output)"
        case "endpoint":
            return "its server" + (f", and an API key in {entry['api_key_env']}" if entry.get("api_key_env") else "")
        case "vllm" | "command" if gpu_count := server.get("gpus"):
            memory = f" of {server['min_gpu_memory_gib']:g} GiB" if server.get("min_gpu_memory_gib") else ""
            return f"{'a GPU' if gpu_count == 1 else f'{gpu_count} GPUs'}{memory}"
    return str(parser.get("needs", "a CPU"))


def _format_benchmark_row(name: str, entry: Config) -> tuple[str, ...]:
    suite = read_suite(entry["suite"])
    # With `sample`, parseproof generates the benchmark's pages.
    data_requirement = "" if entry.get("sample") else "a local copy" if entry.get("path") else "a download"
    needs = ", ".join(filter(None, [data_requirement, suite.get("needs")])) or "nothing"
    if entry.get("sample"):
        return name, "", needs, "generated pages", "yes"
    return (
        name,
        f"{entry['expected_pages']:,}" if "expected_pages" in entry else "",
        needs,
        suite.get("licence", ""),
        _format_run_for_real(suite),
    )


def _format_run_for_real(plugin_config: Config) -> str:
    """Return whether the plugin has been run with its real weights or its whole dataset, as "yes" or "no"."""
    return "yes" if plugin_config.get("run_for_real") else "no"
