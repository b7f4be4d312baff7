"""Measure the configured model's pages per second in each mode, on the configured benchmark.

Each mode gets a new server and an empty response cache. The time runs from a ready server to the last response, so it
excludes page rendering and start-up. Further arguments go to Snakemake.
"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tabulate import tabulate

from parseproof.cli.config_options import load_user_config
from parseproof.cli.workflow import run_workflow
from parseproof.errors import UserError
from parseproof.formats.receipts import Receipt
from parseproof.planning.plan import Plan
from parseproof.storage import read_json

WORKING_DIRECTORY = Path("resources", "throughput")


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(snakemake=[])  # collects the unknown arguments, for Snakemake


def main(arguments: Namespace) -> int:
    plan = Plan(load_user_config(arguments.snakemake))
    model = plan.config["model"]
    if plan.get_backend_kind(model) in ("predictions", "replies"):  # the model's output is imported from files
        raise UserError(f"Model `{model}` sends no requests. Select another model with --config model=NAME.")
    rows = []
    for mode in plan.list_configured_modes(model):
        shutil.rmtree(WORKING_DIRECTORY / "results", ignore_errors=True)
        target = f"results/{plan.primary_run}/{mode}/cost.json"
        if status := run_workflow([target, *arguments.snakemake], WORKING_DIRECTORY, config={"shards": 1}):
            return status
        # One shard means that a single inference job has all pages. Its receipt records the statistics.
        for receipt_path in WORKING_DIRECTORY.glob("results/*/*/shards/*/*.receipt.json"):
            stats = read_json(receipt_path, Receipt).stats
            page_count, seconds = stats["pages"] - stats["failed"], stats["seconds_serving"]
            rows.append([mode, page_count, stats["requests_sent"], seconds, page_count / seconds])
    print(f"\n{model} on {plan.config['benchmark']}\n")
    print(tabulate(rows, headers=["mode", "pages", "requests", "seconds", "pages/s"], floatfmt=".2f"))
    return 0
