import subprocess
from pathlib import Path

import pytest

from parseproof.downloads.checkout import fetch_checkout
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import read_json


def run_git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", "-C", root, *identity, *arguments], text=True).strip()


@pytest.fixture
def upstream(tmp_path):
    """A repository, and the commit before its head."""
    root = tmp_path / "upstream"
    root.mkdir()
    run_git(root, "init", "--quiet")
    for text in ("old\n", "new\n"):
        (root / "score.py").write_text(text)
        run_git(root, "add", ".")
        run_git(root, "commit", "--quiet", "--message", text)
    return root, run_git(root, "rev-parse", "HEAD~")


def test_clone_matches_revision_despite_partial_clone_and_autocrlf(upstream, tmp_path, monkeypatch):
    root, revision = upstream
    (tmp_path / "gitconfig").write_text("[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    run_git(tmp_path, "clone", "--no-checkout", str(root), "scorer")  # an interrupted job
    fetch_checkout(tmp_path / "scorer.json", revision, str(root))
    source = read_json(tmp_path / "scorer.json", Source)
    assert (source.origin, source.revision) == (str(root), revision)
    assert Path(source.root, "score.py").read_bytes() == b"old\n"
    assert run_git(source.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["notes.txt", "score.py"])
def test_clone_does_not_delete_an_added_or_edited_file(upstream, tmp_path, name):
    root, revision = upstream
    for _ in range(2):
        fetch_checkout(tmp_path / "scorer.json", revision, str(root))
    (path := tmp_path / "scorer" / name).write_text("user content")
    with pytest.raises(UserError, match=name):
        fetch_checkout(tmp_path / "scorer.json", revision, str(root))
    assert path.read_text() == "user content"


def test_local_checkout_is_used_without_switching_revision(upstream, tmp_path):
    root, revision = upstream
    head = run_git(root, "rev-parse", "HEAD")
    with pytest.raises(UserError, match=f"is at {head}, not at {revision}"):
        fetch_checkout(tmp_path / "scorer.json", revision, "unused", root)
    fetch_checkout(tmp_path / "scorer.json", head, "unused", root)
    assert read_json(tmp_path / "scorer.json", Source) == Source(root=str(root), origin="local path", revision=head)


def test_missing_source_error_names_the_fix(upstream, tmp_path):
    root, revision = upstream
    with pytest.raises(UserError, match="`scorer: null` selects the PyPI release"):
        fetch_checkout(tmp_path / "scorer.json", revision, str(tmp_path / "nowhere"))
    with pytest.raises(UserError, match=r"Set `scorer\.revision` to a commit of"):
        fetch_checkout(tmp_path / "scorer.json", "5" * 40, str(root))
    with pytest.raises(UserError, match="is not a git checkout"):
        fetch_checkout(tmp_path / "scorer.json", revision, path=tmp_path)


def test_clone_with_a_staged_file_is_not_replaced(upstream, tmp_path):
    root, revision = upstream
    fetch_checkout(tmp_path / "scorer.json", revision, str(root))
    (notes := tmp_path / "scorer/notes.txt").write_text("mine")
    run_git(notes.parent, "add", notes.name)
    with pytest.raises(UserError, match=r"notes\.txt"):
        fetch_checkout(tmp_path / "scorer.json", revision, str(root))
    assert notes.read_text() == "mine"
