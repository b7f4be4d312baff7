import os
import subprocess
import sys

import pytest

from parseproof.errors import UserError
from parseproof.formats.record import Record
from parseproof.storage import fingerprint as fingerprints
from parseproof.storage.atomic import open_atomic, remove_stale_temp_files, remove_temp_files
from parseproof.storage.fingerprint import compute_fingerprint
from parseproof.storage.journal import read_entries

KILLED_WRITER_SCRIPT = """
import os, sys, pathlib
from parseproof.storage import open_atomic
with open_atomic(pathlib.Path(sys.argv[1])):
    os.kill(os.getpid(), 9)
"""


def test_killed_writers_temp_file_is_removed_by_next_write(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER_SCRIPT, tmp_path / "pages.tar"])
    assert len(list(tmp_path.glob(".*.draft"))) == 1
    with open_atomic(tmp_path / "other"):
        remove_stale_temp_files(tmp_path)  # a live writer's file is not removed
    assert [path.name for path in tmp_path.iterdir()] == ["other"]


def test_other_hosts_temp_file_remains_until_expired_or_rewritten(tmp_path):
    with open_atomic(tmp_path / "pages.tar"):
        (local_file,) = tmp_path.iterdir()
    remote_file, expired_file = (
        tmp_path / f".{writer}.{local_file.name.split('.')[2]}.draft" for writer in ("1-99999999", "77")
    )
    remote_file.touch()
    expired_file.touch()
    os.utime(expired_file, (0, 0))
    remove_stale_temp_files(tmp_path)
    assert (remote_file.exists(), expired_file.exists()) == (True, False)
    remove_temp_files(tmp_path / "pages.tar")
    assert not remote_file.exists()


def test_journal_rejects_newer_format_and_skips_truncated_row(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"format_version": 1}\n{"format_ver\n[2]\n')
    assert list(read_entries(path, Record)) == [Record()]
    path.write_text('{"format_version": 1}\n{"format_version": 2}\n')
    with pytest.raises(UserError, match=r"a\.jsonl, at byte \d+, has format version 2"):
        list(read_entries(path, Record))


def test_fingerprint_is_cached_until_file_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fingerprints, "_MIN_CACHED_AGE_NS", -1e9)
    hashed_names, hash_file = [], fingerprints.hash_file
    monkeypatch.setattr(fingerprints, "hash_file", lambda path: hashed_names.append(path.name) or hash_file(path))
    for directory in (".snakemake", "data"):
        (tmp_path / directory).mkdir()
    (file := tmp_path / "data/a").write_text("one")
    first, before = compute_fingerprint(file.parent), file.stat()
    assert (compute_fingerprint(file.parent), hashed_names) == (first, ["a"])
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("two")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert compute_fingerprint(file.parent) != first
    file.write_text("one")
    assert compute_fingerprint(file.parent.rename("moved")) == first
