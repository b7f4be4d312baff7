"""Recognize PDF and image files by their file name suffix or their leading bytes."""

from pathlib import PurePath

PDF_SIGNATURE = b"%PDF-"
_DOCUMENT_SUFFIXES = (
    *(".pdf", ".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif", ".avif", ".gif", ".bmp"),
    *(".jp2", ".pbm", ".pgm", ".ppm"),
)


def has_document_name(path: str) -> bool:
    """Return whether `path` has a document's suffix and is not one of macOS's `._` metadata files."""
    name = PurePath(path).name.lower()
    return name.endswith(_DOCUMENT_SUFFIXES) and not name.startswith("._")
