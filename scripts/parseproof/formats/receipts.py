"""Receipts, completion records and bundles: the provenance of a run."""

from typing import Any

from msgspec import Struct, field

from parseproof.formats.record import Record


class Receipt(Record, kw_only=True):
    """The record of what a workflow step read, wrote and ran with. Every step writes one after its outputs.

    Paths are relative to the receipt's own directory, and map to SHA-256 digests.
    """

    step: str  # the function that ran, as "module:function"
    inputs: dict[str, str]
    outputs: dict[str, str]
    watched: dict[str, str] = {}  # files and directories that the step read or wrote, but its rule does not declare
    # the cache files that the step used; deleting one reruns the step
    journal_files: list[str] = field(default=[], name="kept")
    # the digest of the step's settings, code, environment and input names
    config_hash: str | None = field(default=None, name="recipe")
    settings: dict[str, Any]  # the function's keyword arguments, other than its files
    config: dict[str, Any] | None = None  # in a score's receipt, the config that reproduces its run
    # the statistics that the function returned, such as page counts
    stats: dict[str, Any] = field(name="facts")
    code: dict[str, str]  # the workflow's source files that the step used, relative to the Snakefile
    packages: dict[str, str]  # the version of each installed package, by name
    environment: str = ""  # where those packages were installed
    started: str  # in ISO 8601
    seconds: float
    cpu_seconds: float


class Completion(Record, kw_only=True):
    """`complete.json`: the hash of every output of a run, by relative path."""

    outputs: dict[str, str]


class ArchivedRun(Struct, kw_only=True):
    directory: str  # within the bundle
    modes: list[str]  # the request strategies that have a score, such as "single"
    config: dict[str, Any]  # the config that reproduces the run


class Bundle(Record, kw_only=True):
    """`bundle.json`, at the top of a bundle: the archive of runs that `parseproof archive` writes."""

    runs: list[ArchivedRun]
    files: dict[str, str]  # each file's digest, by relative path
