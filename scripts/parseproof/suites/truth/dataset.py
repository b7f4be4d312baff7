"""Find each document's ground truth (`NAME.pdf.md` or `NAME.md`, beside `NAME.pdf`), and validate its metadata.

The metadata is the JSON file that `convert` writes beside the Markdown. Ground truth usually starts as a draft
from `convert` that the user corrects, and the metadata records which document and model the draft came from.
"""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct

from parseproof.errors import UserError
from parseproof.pages.kinds import has_document_name
from parseproof.storage import read_json
from parseproof.storage.hashes import hash_file
from parseproof.suites.discovery import list_visible_files


class GroundTruthFiles(NamedTuple):
    # By the document's path in the dataset directory. The document may be absent if only saved predictions are scored.
    markdown_paths: dict[str, Path]
    unmatched_names: list[str]  # documents without Markdown, and Markdown without a document


def find_ground_truth(root: Path) -> GroundTruthFiles:
    """Match the Markdown files under `root` to their documents. Raise `UserError` if a match is ambiguous."""
    if not root.is_dir():
        raise UserError(
            f"{root} is not a directory. Pass the directory that contains the documents and their Markdown."
        )
    names = [path.relative_to(root).as_posix() for path in list_visible_files(root, nested=True)]
    documents = [name for name in names if has_document_name(name)]
    documents_by_stem: dict[str, list[str]] = defaultdict(list)
    for name in documents:
        for stem in list_markdown_stems(name):
            documents_by_stem[stem].append(name)

    markdown_paths: dict[str, Path] = {}
    unmatched_names = []
    for name in (name for name in names if name.lower().endswith(".md")):
        stem = normalize("NFC", name[: -len(".md")])
        # Markdown for an absent document counts if it is named `NAME.pdf.md`, or if `root` has no documents at all.
        match documents_by_stem.get(stem) or ([stem] if has_document_name(stem) or not documents else []):
            case []:
                unmatched_names.append(name)
            case [source]:
                if markdown_paths.setdefault(source, root / name) != root / name:
                    raise UserError(
                        f"{markdown_paths[source]} and {root / name} are both ground truth for {source}. Remove one."
                    )
            case [first, second, *_]:
                raise UserError(
                    f"{root / name} may be the ground truth of {first} or of {second}. "
                    f"Rename it to {first}.md or {second}.md."
                )
    if not markdown_paths:
        example = documents[0] if documents else "report.pdf"
        raise UserError(
            f"{root} contains no document with its Markdown beside it, such as {example} with {example}.md. "
            "Create a draft of the Markdown with `parseproof convert`, and correct it."
        )
    ground_truth_directories = {PurePosixPath(source).parent for source in markdown_paths}
    unmatched_names += [
        name
        for name in documents
        if name not in markdown_paths and _needs_ground_truth(PurePosixPath(name), ground_truth_directories)
    ]
    return GroundTruthFiles(markdown_paths, sorted(unmatched_names))


def list_markdown_stems(source: str) -> list[str]:
    """Return the names that the Markdown of the document `source` may have, without `.md`: `NAME.pdf`, then `NAME`."""
    full_name = normalize("NFC", source)
    return [full_name, full_name.rpartition(".")[0]] if has_document_name(source) else [full_name]


def _needs_ground_truth(document: PurePosixPath, ground_truth_directories: set[PurePosixPath]) -> bool:
    """Return whether `document` should have Markdown.

    An image in a directory without ground truth is exempt, since it may be a picture that `convert` extracted.
    """
    return document.suffix.lower() == ".pdf" or document.parent in ground_truth_directories


class _DraftPage(Struct):
    page: int


class DraftMetadata(Struct):
    """The fields of `convert`'s JSON file (`ConvertedDocument`) that this suite reads."""

    model: str  # that made the draft
    blocks: list[object]  # required only to distinguish the file from other JSON
    sha256: str | None = None  # of the document
    page_count: int | None = None
    pages: list[_DraftPage] | None = None  # the pages that were converted


def find_draft_metadata(document: Path, markdown_path: Path) -> tuple[Path, DraftMetadata] | None:
    """Return the path and content of the JSON file for `markdown_path` of `document`, or None."""
    for path in (markdown_path.with_suffix(".json"), document.with_name(f"{document.name}.json")):
        with suppress(UserError):  # the file is missing, or another program wrote it
            return path, read_json(path, DraftMetadata)
    return None


def validate_draft(document: Path, markdown_path: Path, page_count: int | None) -> None:
    """Raise `UserError` if `markdown_path` was converted from another version of `document`, or from a part of it.

    `page_count` is None if `document` is absent, as it may be when only saved predictions are scored.
    """
    if not (result := find_draft_metadata(document, markdown_path)):
        return
    path, metadata = result
    override_hint = f"If the Markdown is already correct for the whole document, delete {path}."
    if page_count and metadata.sha256 and metadata.sha256 != hash_file(document):
        raise UserError(
            f"{markdown_path} was converted from another version of {document}: `sha256` in {path.name} differs. "
            f"Restore that version, or convert this one. {override_hint}"
        )
    page_count = page_count or metadata.page_count or 0
    if metadata.pages is not None and len(metadata.pages) < page_count:
        raise UserError(
            f"{markdown_path} was converted from {len(metadata.pages)} of the {page_count} pages of {document}, "
            "but a document is scored as a whole. "
            f"Convert it without `--pages`, or save those pages as a separate PDF. {override_hint}"
        )
