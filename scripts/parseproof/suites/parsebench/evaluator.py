"""Select the official ParseBench scorer to import, its PyPI release or a git checkout, and verify its source."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.scores import ScorerIdentity
from parseproof.storage.hashes import hash_tree, hash_value
from parseproof.suites import get_library_versions
from parseproof.suites.checkouts import verify_clean_checkout

REVISION = 2  # part of the scorer's identity; increment it when a change in this package changes scores
# The libraries whose versions are part of the scorer's identity.
_LIBRARIES = ["beautifulsoup4", "fuzzysearch", "lxml", "markdown-it-py", "pandas", "rapidfuzz", "scipy", "unidecode"]
RELEASE = "1.0.4"  # the PyPI release, which is used if no checkout is configured
RELEASE_SHA256 = "f3a3de8a04061dcf99899c796bd591b041c50474270b5eebf15e2b499600ab57"  # of its 224 Python files
# The fast engine is the scorer with its slowest functions replaced. These are the source hashes, each with its release
# or commit, for which tests/parsebench/ shows that the fast and the unmodified (official) engine give equal results.
FAST_ENGINE_SOURCES = {
    RELEASE_SHA256: RELEASE,
    "37a91e2ae1fe34b1f29298e748c4a990e6f01266a727bd57737d3e944b5424e8": "9af4102e",
    "2c94a35c0b35598004b9c17874eaf4adff36d198c7ca71d4ade5d0dc9b73d6b9": "d1bf266e",
    "cd33c14aa3b20a802ebbbb2b2e2276c9c765454a933af0fa3b78127e3919f56e": "v2.4.0",
}

# The environment variables that the scorer reads. They are overridden, so that a user's shell cannot change scores.
_ENVIRONMENT_VARIABLES = {
    "LLAMACLOUD_BENCH_LLM_NORMALIZATION": "off",  # "judge" would send chart data to an LLM service
    "BENCH_DOC_RULE_BUDGET_SECONDS": "600",  # the total timeout for a page's tests
    "BENCH_GRITS_KERNEL": "array",  # the implementation of GriTS, the table similarity metric
    "BENCH_GRITS_PAIR_WORKERS": "1",  # the number of workers that compute GriTS
}


def select_scorer(checkout: Source | None, expected_file_count: int | None) -> tuple[ScorerIdentity, dict[str, str]]:
    """Make `import parse_bench` load `checkout`, or the release if it is None. Return its identity and file hashes.

    Raises `UserError` if the source is modified, or if `expected_file_count` is set and differs from the number of
    Python files in `checkout`.
    """
    os.environ.update(_ENVIRONMENT_VARIABLES)
    if checkout is None:
        version, origin, hashes = RELEASE, "PyPI", _hash_release_files()
    else:
        root = Path(checkout.root).resolve()
        version, origin = verify_clean_checkout(root, checkout.revision, "run-llama/ParseBench"), checkout.origin
        hashes = _hash_checkout_files(root / "src", expected_file_count)
        _add_import_path(root / "src")
    identity = ScorerIdentity(
        name="parse-bench",
        version=version,
        origin=origin,
        sha256=hash_value(hashes),
        revision=REVISION,
        libraries=get_library_versions(*_LIBRARIES),
    )
    return identity, hashes


def require_fast_engine_support(identity: ScorerIdentity, versions_by_hash: dict[str, str]) -> None:
    """Raise `UserError` unless the scorer's source hash is in the allowlist `versions_by_hash`."""
    if identity.sha256 not in versions_by_hash:
        raise UserError(
            f"`engine: fast` is verified only for parse-bench {', '.join(versions_by_hash.values())}, and the "
            f"scorer from {identity.origin} ({identity.version}) has different source. Set `engine: official`."
        )


def _find_package_directory() -> Path:
    """Return the directory that `parse_bench` is, or would be, imported from."""
    spec = find_spec("parse_bench")
    if spec is None or spec.origin is None:
        raise UserError(f"The ParseBench scorer is not installed. Install parse-bench=={RELEASE}.")
    return Path(spec.origin).parent


def _hash_release_files() -> dict[str, str]:
    directory = _find_package_directory()
    hashes = {f"{directory.name}/{name}": digest for name, digest in hash_tree(directory, "*.py").items()}
    if hash_value(hashes) != RELEASE_SHA256:
        raise UserError(
            f"The scorer in {directory} is not parse-bench {RELEASE} as it was released: its files differ. "
            "Delete the conda environment that contains it, and run the command again."
        )
    return hashes


def _hash_checkout_files(source_directory: Path, expected_file_count: int | None) -> dict[str, str]:
    hashes = hash_tree(source_directory, "*.py")
    if "parse_bench/__init__.py" not in hashes:
        raise UserError(
            f"{source_directory} contains no parse_bench package. Specify a checkout of run-llama/ParseBench."
        )
    if expected_file_count is not None and len(hashes) != expected_file_count:
        raise UserError(
            f"{source_directory} contains {len(hashes)} Python files, not {expected_file_count}. "
            "Check out the intended commit, or change the benchmark's option `checkout_files`."
        )
    return hashes


def _add_import_path(source_directory: Path) -> None:
    sys.dont_write_bytecode = True  # keep the checkout unmodified
    if str(source_directory) not in sys.path:
        sys.path.insert(0, str(source_directory))
    if _find_package_directory().parent != source_directory:
        raise RuntimeError(
            f"parse_bench was imported from {_find_package_directory()} before {source_directory} was selected"
        )
