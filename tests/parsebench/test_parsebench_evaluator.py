import json
import subprocess
import sys

import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage.hashes import hash_tree
from parseproof.suites.parsebench import evaluator
from parseproof.suites.parsebench.scorer import make_scorer
from tests.parsebench.checkout import RELEASE_FILE_COUNT, make_checkout, run_git


@pytest.fixture
def checkout(tmp_path):
    return Source(root=str(tmp_path), origin="local path", revision=make_checkout(tmp_path))


def test_release_identity(official):
    assert (official.identity.version, official.identity.origin) == ("1.0.4", "PyPI")
    assert len(official.source_hashes) == RELEASE_FILE_COUNT


def test_modified_release_is_rejected(checkout, tmp_path, monkeypatch):
    package = tmp_path / "src/parse_bench"
    monkeypatch.setattr(evaluator, "_find_package_directory", lambda: package)
    assert make_scorer({}, "official", None).identity.sha256 == evaluator.RELEASE_SHA256
    (package / "cli.py").write_text("")
    with pytest.raises(UserError, match="its files differ"):
        make_scorer({}, "official", None)


def test_checkout_replaces_release_and_stays_unmodified(tmp_path, monkeypatch):
    commit = make_checkout(tmp_path, file_count=241)
    original_hashes = hash_tree(tmp_path)
    script = f"""
import json
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.suites.parsebench.scorer import make_scorer
checkout = Source(root={str(tmp_path)!r}, origin="local path", revision={commit!r})
scorer = make_scorer(dict(checkout_files=241), "official", checkout)
scorer.prove([])
try:
    make_scorer(dict(checkout_files=None), "fast", checkout)
except UserError as error:
    import parse_bench
    identity = scorer.identity
    print(json.dumps([parse_bench.__file__, identity.version, identity.origin, len(scorer.source_hashes), str(error)]))
"""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    *scorer_details, error_message = json.loads(process.stdout)
    assert scorer_details == [str(tmp_path / "src/parse_bench/__init__.py"), commit, "local path", 241]
    assert "`engine: fast` is verified only for parse-bench 1.0.4, 9af4102e" in error_message
    assert hash_tree(tmp_path) == original_hashes


@pytest.mark.parametrize("name", ["src/parse_bench/cli.py", "notes.txt", "src/ignored.py"])
def test_dirty_checkout_is_rejected(checkout, tmp_path, name):
    (tmp_path / ".git/info").mkdir(exist_ok=True)
    (tmp_path / ".git/info/exclude").write_text("ignored.py")
    (tmp_path / name).write_text("# changed")
    with pytest.raises(UserError, match=f"has changes .*{name}"):
        make_scorer({}, "official", checkout)


def test_checkout_at_wrong_commit_is_rejected(checkout, tmp_path):
    run_git(tmp_path, "commit", "--allow-empty", "--message=Later")
    with pytest.raises(UserError, match=f"not {checkout.revision}"):
        make_scorer({}, "official", checkout)


def test_checkout_with_wrong_file_count_is_rejected(checkout):
    with pytest.raises(UserError, match="224 Python files, not 241"):
        make_scorer({"checkout_files": 241}, "official", checkout)


def test_non_git_directory_is_rejected(tmp_path):
    with pytest.raises(UserError, match="Specify a git checkout"):
        make_scorer({}, "official", Source(root=str(tmp_path), origin="local path"))
