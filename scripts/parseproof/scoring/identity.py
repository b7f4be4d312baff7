"""Scorer identities, which determine whether scores are comparable and cached page results are reusable."""

from typing import Any

from msgspec import structs

from parseproof.execution.plugins import get_plugin_directory
from parseproof.formats.scores import ScorerIdentity
from parseproof.migrations.identities import upgrade_scorer_identity
from parseproof.provenance.packages import get_installed_packages
from parseproof.storage.hashes import hash_tree
from parseproof.version import __version__


def get_comparable_identity(identity: ScorerIdentity) -> dict[str, Any]:
    """Return the fields of `identity` that can affect a score, converted if an earlier release stored them."""
    fields = {name: value for name, value in structs.asdict(identity).items() if name != "origin"}
    return upgrade_scorer_identity(fields)


def build_cache_identity(suite: str, identity: ScorerIdentity) -> list[Any]:
    """Return the scorer's part of the cache key. `suite` is the benchmark package that contains the scorer.

    The key includes parseproof's version, because the messages in a cached result vary by release. A scorer without a
    `revision` (a number incremented whenever a score can change) is also identified by its source files and all
    installed packages.
    """
    base_identity = [get_comparable_identity(identity), __version__]
    if identity.revision is not None:
        return base_identity
    return [*base_identity, hash_tree(get_plugin_directory("suites", suite), "*.py"), get_installed_packages()]
