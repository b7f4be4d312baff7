"""Find the published scores to show with a run, and list how its settings differ from the published run's.

The "reference" is the published run that config/reference.yaml reproduces.
"""

from typing import Any

from parseproof.planning.config import Config, load_config
from parseproof.planning.plan import Plan
from parseproof.storage.hashes import hash_value

# The hash of `get_reference_settings()`. It detects edits to the packaged files that define the reference.
REFERENCE_SETTINGS_DIGEST = "864af0276c65770613e9a2a74a058ea7bfd52ab0365d6377fe22766c799da2e8"

# The keys of a model's config entry that change neither the requests nor a public benchmark's score.
_OPERATIONAL_KEYS = ("attempts", "timeout_seconds", "startup_seconds", "check_page", "api_key_env", "plain_text")
# Differences in the settings with these prefixes are reported only for the reference's model and benchmark.
_REFERENCE_ONLY_PREFIXES = ("engine", "model.concurrency", "model.price.")
# The values of these config keys can contain local paths or URLs, and are not shown.
_PRIVATE_KEYS = ("path", "endpoint", "replies", "predictions", "python", "requirements", "command", "gpu_probe")


def get_published_scores(plan: Plan, dataset: str, model: str, mode: str) -> Config:
    """Return the `expected` and `differences` fields of a summary, or `{}` if no scores are published.

    `expected` has the published scores, which come from the parser's `parser.yaml`. `differences` describes each
    setting that differs from the reference run's or, for another model or benchmark, from the built-in settings.
    """
    reference = plan.config.get("reference")
    benchmark = plan.get_benchmark_name(dataset)
    published_results = plan.get_parser(model)["published"].get(model, {}).get(benchmark, {})
    if reference and (reference["model"], reference["benchmark"]) == (model, benchmark):
        differences = _list_differences(
            _get_comparable_settings(plan.config, model, benchmark), reference_settings := get_reference_settings()
        )
        if hash_value(reference_settings) != REFERENCE_SETTINGS_DIGEST:
            differences.append("the built-in settings: edited (in config/, or the parser's directory)")
        return {"expected": (published_results | reference).get("scores", {}).get(mode), "differences": differences}
    if mode not in published_results.get("scores", {}):
        return {}
    # These scores come from other evaluation code, so equal settings do not make this run a reproduction.
    # The base is config/benchmarks.yaml, so that the user's edits to config.yaml count as differences.
    built_in_config = load_config({"model": model, "benchmark": benchmark}, base_config_name="benchmarks")
    differences = _list_differences(
        _get_comparable_settings(plan.config, model, benchmark),
        _get_comparable_settings(built_in_config, model, benchmark),
    )
    return {
        "expected": published_results["scores"][mode] | {"source": published_results["source"]},
        "differences": [line for line in differences if not line.startswith(_REFERENCE_ONLY_PREFIXES)] or None,
    }


def get_reference_settings() -> Config:
    """Return the reference run's settings that can affect the score, by dotted key."""
    reference_config = load_config(base_config_name="reference")  # without config.yaml, which is the user's to edit
    return _get_comparable_settings(reference_config, reference_config["model"], reference_config["benchmark"])


def _list_differences(actual: Config, reference: Config) -> list[str]:
    return [
        f"{name}: {_format_value(name, actual.get(name))} (reference: {_format_value(name, reference.get(name))})"
        for name in sorted(actual | reference)
        if actual.get(name) != reference.get(name)
    ]


def _get_comparable_settings(config: Config, model: str, benchmark: str) -> Config:
    """Return the settings of `config` that can affect the score, by dotted key."""
    entry = {key: value for key, value in config["models"][model].items() if key not in _OPERATIONAL_KEYS}
    general_settings = {key: config.get(key) or None for key in ("engine", "keys", "subsets", "limit")}
    return _flatten_keys({"model": entry, "benchmark": config["benchmarks"][benchmark], **general_settings})


def _flatten_keys(value: Config, prefix: str = "") -> Config:
    flat_settings: Config = {}
    for key, item in value.items():
        flat_settings |= _flatten_keys(item, f"{prefix}{key}.") if isinstance(item, dict) else {prefix + key: item}
    return flat_settings


def _format_value(name: str, value: Any) -> str:
    if value is None:
        return "not set"
    # Summaries are shared, so they must not reveal local paths, URLs or environment variables.
    is_private = name.rpartition(".")[2] in _PRIVATE_KEYS or ".env." in name or str(value).startswith(("/", "file:"))
    return "set" if is_private else str(value)
