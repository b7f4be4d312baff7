"""Read Omni Parse Bench's manifest, which lists the pages, and its gold (ground truth) files of tests per page."""

from functools import cache
from pathlib import Path
from typing import Any

from omni_parse_bench import data

from parseproof.errors import UserError
from parseproof.storage import read_json


@cache
def index_pages(root: Path) -> dict[str, Any]:
    """Return the manifest's rows, keyed by page id."""
    try:
        _, rows = data.read_manifest(root.absolute())
    except (ValueError, OSError) as error:
        raise UserError(f"{root / 'manifest.parquet'} cannot be used: {error}") from error
    return {row.page_id: row for row in rows}


def read_gold(root: Path, key: str) -> dict[str, Any]:
    return read_json(index_pages(root)[key].gt_path, dict[str, Any])
