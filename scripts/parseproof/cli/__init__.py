"""The `parseproof` command. Each subcommand is a module with `add_arguments(parser)` and `main(arguments)`."""

import argparse
import os
import signal
import sys
from importlib import import_module
from types import ModuleType

from parseproof.cli.workflow import TargetsNotBuiltError
from parseproof.errors import UserError, escape_control_characters
from parseproof.version import __version__

# For each subcommand: its module in this package, and its help text.
COMMANDS = {
    "run": ("run", "run models on benchmarks, and rank them"),
    "plan": ("plan", "show what a run would download, send and cost, and check that it can start"),
    "prepare": ("prepare", "download and install everything for a run, so that it needs no network"),
    "convert": ("convert", "convert your own documents to Markdown"),
    "score": ("score", "score saved predictions from any parser"),
    "postprocess": ("postprocess", "rebuild predictions from saved responses"),
    "compare": ("compare", "test whether run B is better than run A, or rank many runs"),
    "export": ("export", "write a run's predictions in its benchmark's official file format"),
    "list": ("list_entries", "show the models and the benchmarks, and their requirements"),
    "verify": ("verify", "check the files under a directory against their recorded hashes"),
    "archive": ("archive", "bundle a run, so that it can be verified and scored again"),
    "restore": ("restore", "rebuild a bundle's predictions and scores, with no GPU"),
    "throughput": ("throughput", "measure a model's pages per second in each mode"),
    "tlag": ("tlag", "score HTML tables with T-LAG, the metric of PulseBench-Tab"),
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="parseproof", description="Run document parsers, and score them.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {
        name: subparsers.add_parser(name, help=summary, allow_abbrev=False) for name, (_, summary) in COMMANDS.items()
    }
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv or ["--help"])

    try:
        module_name, _ = COMMANDS[argv[0]]
        return _run_command(import_module(f"{__name__}.{module_name}"), parsers[argv[0]], argv[1:])
    except TargetsNotBuiltError:  # Snakemake succeeded but built nothing, as in a dry run
        return 0
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
    except BrokenPipeError:  # as in `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(
            f"error: {escape_control_characters(error)}. Check the path, its permissions and the free space.",
            file=sys.stderr,
        )
    except KeyboardInterrupt:
        print("Interrupted. To resume, run the same command again.", file=sys.stderr)
        return 128 + signal.SIGINT
    finally:
        # This default is the list `arguments.exit_messages`, whose text a subcommand needs printed even after an error.
        for message in parsers[argv[0]].get_default("exit_messages") or ():
            print(message, file=sys.stderr)
    return 1


def _run_command(command: ModuleType, parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.description = command.__doc__
    command.add_arguments(parser)
    # A command opts in to forwarding unknown arguments to Snakemake by setting a default for `arguments.snakemake`.
    arguments = (
        parser.parse_args(argv)
        if parser.get_default("snakemake") is None
        else _parse_with_snakemake_options(parser, argv)
    )
    return command.main(arguments) or 0


def _parse_with_snakemake_options(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Parse `argv`, and put the arguments that are meant for Snakemake in the result's `snakemake` list.

    Common Snakemake options are declared here, so that their values are not parsed as positional paths.
    """
    parser.add_argument("--cores", "-c", help="the number of cores to use (default: all)")
    parser.add_argument("--profile", help="a Snakemake profile, such as profiles/slurm")
    parser.add_argument("--verbose", action="store_true", help="show Snakemake's log of each job")
    arguments, extra_arguments = parser.parse_known_args(argv)
    extra_arguments += ["--verbose"] * arguments.verbose
    common_options = {name: value for name in ("cores", "profile") if (value := getattr(arguments, name))}
    arguments.snakemake = [
        *extra_arguments,
        *(argument for name, value in common_options.items() for argument in (f"--{name}", value)),
    ]
    return arguments
