"""Pass the URLs of model endpoints to jobs in environment variables, not in files: a URL can contain a secret."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from parseproof.errors import UserError

if TYPE_CHECKING:  # the Snakefile imports this module, and may have only Snakemake's dependencies
    from parseproof.formats.replies import Runtime

ENDPOINTS_VARIABLE = "PARSEPROOF_ENDPOINTS"  # from Snakemake to its jobs
_OVERRIDES_VARIABLE = "PARSEPROOF_ENDPOINT_OVERRIDES"  # from the `parseproof` command to Snakemake


def split_endpoint_urls(overrides: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the config `overrides` without endpoint URLs, and the variables that pass the URLs to Snakemake."""
    models = {name: dict(entry) for name, entry in overrides.get("models", {}).items()}
    urls = {name: {"endpoint": entry.pop("endpoint")} for name, entry in models.items() if entry.get("endpoint")}
    return overrides | ({"models": models} if urls else {}), {_OVERRIDES_VARIABLE: json.dumps(urls)}


def read_endpoint_overrides() -> dict[str, Any]:
    """Return the config overrides that `split_endpoint_urls` moved to the environment."""
    return {"models": json.loads(os.environ.get(_OVERRIDES_VARIABLE, "{}"))}


def export_endpoint_urls(models: Mapping[str, Mapping[str, Any]]) -> None:
    """Export the `endpoint` of each of `models`. Call it from the Snakefile, which every cluster job evaluates."""
    os.environ[ENDPOINTS_VARIABLE] = json.dumps(
        {name: entry["endpoint"] for name, entry in models.items() if entry.get("endpoint")}
    )


def get_endpoint_url(runtime: Runtime) -> str | None:
    """Return the endpoint URL of the model that `runtime` describes, or None if parseproof launches its server."""
    if runtime.entry is None:
        return runtime.endpoint
    endpoint_urls: dict[str, str] = json.loads(os.environ.get(ENDPOINTS_VARIABLE, "{}"))
    if runtime.entry not in endpoint_urls:
        raise UserError(
            f"{ENDPOINTS_VARIABLE} has no URL for model `{runtime.entry}`. Start this job through the workflow."
        )
    return endpoint_urls[runtime.entry]
