"""Write page images to reproducible tar archives."""

import io
import tarfile
from collections.abc import Iterable
from pathlib import Path

from parseproof.formats.pages import SUFFIX_BY_MEDIA_TYPE, PageImage, RenderedPage
from parseproof.storage import open_atomic
from parseproof.storage.hashes import hash_bytes


def write_tar(path: Path, manifest: Path, pages: Iterable[tuple[str, RenderedPage]]) -> list[PageImage]:
    """Write the (key, page) pairs `pages` to the archive `path`, and return one index row for each image.

    The caller writes the rows to the file `manifest`. A row locates an image by the archive's path relative to
    `manifest`, and by its byte offset and length.
    """
    archive_name, rows = path.relative_to(manifest.parent).as_posix(), []
    with open_atomic(path) as file, tarfile.open(fileobj=file, mode="w") as archive:
        for key, page in pages:
            member = tarfile.TarInfo(key + SUFFIX_BY_MEDIA_TYPE[page.media_type])
            member.size = len(page.data)
            offset = file.tell() + len(member.tobuf())  # the data follows the member's header
            archive.addfile(member, io.BytesIO(page.data))
            rows.append(
                PageImage(
                    key=key,
                    archive=archive_name,
                    offset=offset,
                    length=member.size,
                    media_type=page.media_type,
                    width=page.width,
                    height=page.height,
                    sha256=hash_bytes(page.data),
                    scale=page.scale,
                    text_rotation=page.text_rotation,
                    file=page.file,
                )
            )
    return rows
