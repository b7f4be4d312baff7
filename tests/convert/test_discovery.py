import os

import pytest

from parseproof.convert.discovery import find_files, parse_page_ranges, select_page_numbers
from parseproof.convert.shards import choose_shard_count, encode_listings, partition_files
from parseproof.errors import UserError
from parseproof.formats.documents import ListedFile
from parseproof.storage.hashes import hash_value
from tests.pages.files import write_file


def find_files_by_source(*paths, output_paths=()):
    return {file.source: file for file in find_files(paths, output_paths)}


def test_names_are_relative_to_input_directory(tmp_path):
    write_file(tmp_path / "in/a/report.pdf", b"x")
    single = write_file(tmp_path / "elsewhere/scan.png", b"x")
    assert set(find_files_by_source(tmp_path / "in", single, single)) == {"a/report.pdf", "scan.png"}


def test_ids_are_alphanumeric_and_independent_of_location_and_siblings(tmp_path):
    name = "{x} $(y)\n'*.pdf"
    write_file(tmp_path / "one" / name, b"x")
    write_file(tmp_path / "two" / name, b"y")
    write_file(tmp_path / "two/other.pdf", b"y")
    first, second = (
        find_files_by_source(tmp_path / directory)[name.replace("\n", "%0A")] for directory in ("one", "two")
    )
    assert first.id == second.id
    assert first.id.isalnum()


def test_files_with_equal_names_have_distinct_ids(tmp_path):
    paths = [write_file(tmp_path / directory / "report.pdf", b"x") for directory in "ab"]
    files = find_files_by_source(tmp_path / "a", tmp_path / "b")
    assert set(files) == set(map(str, paths))
    assert len({file.id for file in files.values()}) == 2


def test_non_utf8_name_is_percent_encoded(tmp_path):
    path = write_file(tmp_path / os.fsdecode(b"caf\xe9.pdf"), b"x")
    assert find_files_by_source(tmp_path)["caf%E9.pdf"].path == os.fsencode(path)


def test_control_characters_in_name_are_percent_encoded(tmp_path):
    write_file(tmp_path / "a\x1b[2J\x9b\u202e\u202f.pdf", b"x")
    assert list(find_files_by_source(tmp_path)) == ["a%1B[2J%C2%9B%E2%80%AE\u202f.pdf"]


def test_symlinks_are_followed_and_cycles_terminate(tmp_path):
    root = tmp_path / "in"
    write_file(root / "real/a.pdf", b"x")
    write_file(tmp_path / "outside/b.pdf", b"x")
    for name, target in {"alias": "real", "real/up": "..", "out": "../outside", "self.pdf": "self.pdf"}.items():
        (root / name).symlink_to(target)
    files = find_files_by_source(root)
    assert {name for name, file in files.items() if file.stat_signature} == {"real/a.pdf", "out/b.pdf"}
    assert {name for name, file in files.items() if file.skipped} == {"alias/", "real/up/"}
    assert "symbolic links" in files["self.pdf"].failed


def test_special_files_hidden_directories_and_outputs_are_skipped(tmp_path):
    os.mkfifo(tmp_path / "pipe.pdf")
    write_file(tmp_path / ".git/logo.png", b"x")
    write_file(tmp_path / "out/.parseproof/lock", b"")
    output_file = write_file(tmp_path / "out/a.pdf.md", b"x")
    files = find_files_by_source(tmp_path, output_paths={str(output_file)})
    assert {name: file.skipped for name, file in files.items()} == {
        "pipe.pdf": "not a regular file",
        ".git/": "a hidden directory",
    }


def make_listed_files(names, size=1000):
    return [
        ListedFile(id=hash_value(name)[:16], name=name, source=name, path=b"/", stat_signature=[size]) for name in names
    ]


def test_shard_count_follows_estimated_page_count():
    counts = [
        choose_shard_count(make_listed_files(map(str, range(file_count)), size))
        for file_count, size in [(1, 1), (4001, 1), (1, 10**9)]
    ]
    assert counts == [1, 4, 8]


def test_added_file_changes_one_listing():
    before, after = (
        set(encode_listings(partition_files(make_listed_files(map(str, range(count))), 8))) for count in (300, 301)
    )
    assert (len(before), len(after - before)) == (8, 1)


@pytest.mark.parametrize("names", [("a/r.pdf", "a.2/R.PDF.2"), ("x" * 250 + "a.pdf", "x" * 250 + "b.pdf")])
def test_files_with_colliding_outputs_share_shard(names):
    assert len(encode_listings(partition_files(make_listed_files(names), 256))) == 1


def test_page_ranges_select_sorted_distinct_pages():
    assert select_page_numbers(parse_page_ranges("9, 1-3,2,11-"), 12) == [1, 2, 3, 9, 11, 12]


@pytest.mark.parametrize("text", ["", "0", "3-1", "1,,2", "-3", "one", "1-2-3", "9" * 5000])
def test_invalid_page_range_raises(text):
    with pytest.raises(UserError, match="not a valid page range"):
        parse_page_ranges(text)
