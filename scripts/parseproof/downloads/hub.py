"""Download one revision of a Hugging Face Hub repository, with the user's cache and token."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import HfApi, RepoFile, constants, errors, get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]
from msgspec import Struct

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import link_or_copy, read_json, write_json
from parseproof.storage.hashes import hash_file
from parseproof.storage.ownership import OUTPUT_MANIFEST_NAME, list_files, require_owned

logger = logging.getLogger(__name__)


class _HubFile(Struct):
    size: int
    blob_id: str  # its git object id
    lfs_sha256: str | None  # None unless it is stored with Git LFS


class DownloadSize(NamedTuple):
    commit: str
    total_bytes: int
    uncached_bytes: int
    cache_directory: Path


def fetch_dataset(source: Path, repo: str, revision: str, allow_patterns: list[str]) -> dict[str, int]:
    """Download a dataset, and write its location, commit and file hashes to the JSON file `source`.

    The dataset's directory is the path `source` without its suffix.
    """
    dataset = fetch_repository(repo, "dataset", revision, source.with_suffix(""), allow=allow_patterns)
    write_json(source, dataset)
    return {"files": len(dataset.sha256)}


def fetch_repository(
    repo: str,
    repo_type: str,
    revision: str,
    root: Path,
    allow: list[str] | None = None,
    ignore: list[str] | None = None,
) -> Source:
    """Download the files that match the glob patterns `allow` and not `ignore` into `root`.

    Each file's hash is verified, which the Hub client does not do. If the Hub cache is complete, no network is needed.
    """
    api = HfApi()
    with _translate_hub_errors(repo, repo_type, revision):
        commit, files = _list_repository(repo, repo_type, revision)
        names = _select_names(repo, revision, files, allow, ignore)
        snapshot = api.snapshot_download(
            repo, repo_type=repo_type, revision=commit, allow_patterns=allow, ignore_patterns=ignore
        )
        _clear_download(root, files, names)
        digests = {}
        for name in names:
            cached_path = Path(str(snapshot), name)
            if not (digest := _verify_file(cached_path, files[name])):
                logger.warning("%s does not match the hash that the Hub lists. Downloading it again.", cached_path)
                api.hf_hub_download(repo, name, repo_type=repo_type, revision=commit, force_download=True)
                if not (digest := _verify_file(cached_path, files[name])):
                    raise UserError(
                        f"{name} of {repo} does not match the Hub's hash after two downloads. "
                        "Check any proxy or mirror (HF_ENDPOINT), and run the command again."
                    )
            link_or_copy(cached_path.resolve(), root / name)  # not a symlink, since resolving one loses the file name
            digests[name] = digest
    with suppress(OSError):  # a shared cache can be read-only
        write_json(_get_listing_path(repo, repo_type, commit), files)
    return Source(root=str(root), origin=repo, revision=commit, sha256=digests)


def inspect_repository(
    repo: str, repo_type: str, revision: str, allow: list[str] | None = None, ignore: list[str] | None = None
) -> DownloadSize:
    """Return the size of what `fetch_repository` would download, or raise its error if access is denied."""
    with _translate_hub_errors(repo, repo_type, revision):
        commit, files = _list_repository(repo, repo_type, revision)
        sizes = {name: files[name].size for name in _select_names(repo, revision, files, allow, ignore)}
        snapshot = _get_cache_directory(repo, repo_type) / "snapshots" / commit
        uncached_sizes = {name: size for name, size in sizes.items() if not (snapshot / name).exists()}
        # Test access on the largest file, since anyone can list a gated repository and read its README.
        if uncached_sizes:
            largest_name = max(uncached_sizes, key=uncached_sizes.__getitem__)
            get_hf_file_metadata(hf_hub_url(repo, largest_name, repo_type=repo_type, revision=commit))
    return DownloadSize(commit, sum(sizes.values()), sum(uncached_sizes.values()), Path(constants.HF_HUB_CACHE))


def _list_repository(repo: str, repo_type: str, revision: str) -> tuple[str, dict[str, _HubFile]]:
    """Return the commit of `revision` and its files. A commit's listing never changes, so a cached one is reused."""
    api = HfApi()
    commit = api.resolve_revision(repo, repo_type=repo_type, revision=revision).resolved
    if (listing_path := _get_listing_path(repo, repo_type, commit)).exists():
        return commit, read_json(listing_path, dict[str, _HubFile])
    if (returned_commit := api.repo_info(repo, repo_type=repo_type, revision=commit).sha) != commit:
        raise UserError(
            f"{api.endpoint} returned revision {returned_commit} of {repo} instead of {commit}. "
            "Check HF_ENDPOINT, or set `path` to a local copy."
        )
    return commit, {
        entry.path: _HubFile(entry.size, entry.blob_id, entry.lfs.sha256 if entry.lfs else None)
        for entry in api.list_repo_tree(repo, repo_type=repo_type, revision=commit, recursive=True)
        if isinstance(entry, RepoFile)
    }


def _select_names(
    repo: str, revision: str, names: Iterable[str], allow: list[str] | None, ignore: list[str] | None
) -> list[str]:
    if not (selected_names := filter_names(names, allow, ignore)):
        raise UserError(f"{repo} at {revision} has none of the files that are required. Check `repo` and `revision`.")
    return selected_names


def _get_cache_directory(repo: str, repo_type: str) -> Path:
    return Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type=repo_type))


def _get_listing_path(repo: str, repo_type: str, commit: str) -> Path:
    """Return the path of the cached file list of `commit`. The Hub client's own cache does not expose the SHA-256."""
    return _get_cache_directory(repo, repo_type) / "parseproof" / f"{commit}.json"


def _clear_download(root: Path, files: dict[str, _HubFile], names: list[str]) -> None:
    """Delete the previous download in `root`, and record that the next one writes `names`, a subset of `files`.

    Raises `UserError` if `root` contains a file of the user's. A file is not the user's if the previous download
    recorded its name, or if it is Python bytecode, a hard link (to the Hub cache) or equal to one of `files`.
    """
    manifest = root.with_name(f".{root.name}{OUTPUT_MANIFEST_NAME}")
    recorded_names = set(read_json(manifest, list[str]) if manifest.exists() else ())

    def is_downloaded(path: Path) -> bool:
        name = path.relative_to(root).as_posix()
        if name in recorded_names or "__pycache__" in path.parts or path.lstat().st_nlink > 1:
            return True
        return name in files and _verify_file(path, files[name]) is not None

    paths = list_files(root)
    require_owned(paths, owned=dict.fromkeys(filter(is_downloaded, paths)), alternative="set `path` to their directory")
    if root.exists():
        shutil.rmtree(root)
    write_json(manifest, names)


def filter_names(names: Iterable[str], allow: list[str] | None, ignore: list[str] | None) -> list[str]:
    """Return the sorted file `names` that match the glob patterns `allow` (all, if None) and not `ignore`."""
    return sorted(filter_repo_objects(names, allow_patterns=allow, ignore_patterns=ignore))


def _verify_file(path: Path, hub_file: _HubFile) -> str | None:
    """Return the SHA-256 of `path`, or None unless it matches `hub_file`. Non-LFS files match by git object id."""
    if not path.is_file():
        return None
    digest = hash_file(path)
    if hub_file.lfs_sha256:
        return digest if digest == hub_file.lfs_sha256 else None
    with path.open("rb") as file:
        blob = hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % hub_file.size, usedforsecurity=False))
    return digest if blob.hexdigest() == hub_file.blob_id else None


@contextmanager
def _translate_hub_errors(repo: str, repo_type: str, revision: str) -> Iterator[None]:
    repo_url = f"{constants.ENDPOINT}/{'datasets/' if repo_type == 'dataset' else ''}{repo}"
    login_advice = "set HF_TOKEN or run `hf auth login`"
    try:
        yield
    except errors.GatedRepoError as error:
        raise UserError(
            f"{repo} is gated. Accept its terms at {repo_url}, {login_advice}, and run the command again."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise UserError(
            f"{repo_url} does not exist, or is private. Check `repo`; if it is private, {login_advice}."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise UserError(f"{repo} has no revision {revision}. Set `revision` to one that {repo_url} lists.") from error
    except errors.HFValidationError as error:
        raise UserError(f"{error} Correct `repo`, or set `path` to a local directory.") from error
    # Xet, the Hub's storage client, raises ConnectionError.
    except (HTTPError, errors.LocalEntryNotFoundError, errors.RevisionResolutionError, ConnectionError) as error:
        if re.search(r"\b429 Too Many Requests", f"{error} {error.__cause__}"):
            raise UserError(
                f"{constants.ENDPOINT} has had too many requests from you (HTTP 429). Finished files are kept. Wait "
                f"five minutes, and run the command again. The limit is higher if you {login_advice}."
            ) from error
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403):
            raise UserError(
                f"{repo_url} rejected your token. Create one with read access, and {login_advice}."
            ) from error
        raise UserError(
            f"Could not download {repo_url}: {str(error).strip().rstrip('.')}.\nFinished files are kept. Check the "
            "network, HF_ENDPOINT and HF_HUB_OFFLINE, and run the command again, or set `path` to a local copy."
        ) from error
