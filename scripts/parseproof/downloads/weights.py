"""Get a model's files from the Hugging Face Hub or a local directory, and verify their pinned digests."""

from pathlib import Path

from parseproof.downloads.hub import fetch_repository, filter_names
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import write_json
from parseproof.storage.hashes import hash_file

# Files that are neither downloaded nor hashed, so that a local clone or copy has the same digests as the download.
IGNORED_PATTERNS = [".*", "*/.*", "*__pycache__/*"]


def fetch_weights(
    source: Path,
    repo: str = "",
    revision: str = "",
    path: Path | None = None,
    ignore: tuple[str, ...] = (),
    sha256: dict[str, str] | None = None,
) -> dict[str, int]:
    """Download `repo`, or hash the files at `path`, and write their location and digests to the JSON file `source`.

    The download's directory is `source` without its suffix. The other parameters are the config keys under `weights`:
    `ignore` has patterns of files to skip, and `sha256` the expected digests by relative path.
    """
    patterns = [*ignore, *IGNORED_PATTERNS]
    if path:
        weights = _read_directory(path, patterns)
    elif not repo:
        raise UserError(
            "A model that vLLM or Transformers serves needs `weights`. "
            "Set `weights.path`, or `weights.repo` and `weights.revision`."
        )
    else:
        weights = fetch_repository(repo, "model", revision, source.with_suffix(""), ignore=patterns)
    for name, expected_digest in (sha256 or {}).items():
        if (actual_digest := weights.sha256.get(name)) != expected_digest:
            problem = f"has the SHA-256 {actual_digest}" if actual_digest else "is missing"
            raise UserError(
                f"{Path(weights.root, name)} {problem}, but the config pins {expected_digest}. "
                "Get the pinned file, or change `weights.sha256` if you mean to run other weights."
            )
    write_json(source, weights)
    return {"files": len(weights.sha256)}


def _read_directory(root: Path, ignore: list[str]) -> Source:
    all_names = [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]
    names = filter_names(all_names, allow=None, ignore=ignore)
    if not names:
        raise UserError(f"{root} is not a directory, or is empty. Set `weights.path` to the model's directory.")
    return Source(
        root=str(root.resolve()), origin="local path", sha256={name: hash_file(root / name) for name in names}
    )
