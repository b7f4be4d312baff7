import pytest

from parseproof.execution.plugins import load_plugin_module
from parseproof.provenance.code import compute_code_digest, hash_code_files, list_plugin_files, scorer_digest
from parseproof.provenance.module_summary import summarize_module

SCORER = '''"""Counts words."""
from . import helper
RULES = "rules.txt"
def score(text):
    return f"{helper.count(text):>{3}}"
'''
FILES = {"scorer.py": SCORER, "helper.py": "count = len\n", "rules.txt": "one\n", "notes.txt": "unused\n"}


def compute_scorer_digest(directory, **edits):
    directory.mkdir()
    for name, text in FILES.items():
        (directory / name).write_text(edits.get(name.partition(".")[0], text))
    return scorer_digest(load_plugin_module("suites", str(directory), "scorer").__name__)


@pytest.mark.parametrize(
    ("edits", "is_change_expected"),
    [
        ({"scorer": SCORER.replace("Counts", "Tallies").replace("):\n", "):  # why\n    'What.'\n\n")}, False),
        ({"helper": "count = (\n    len\n)\n# from parseproof.cli import main\n"}, False),
        ({"notes": "edited"}, False),
        ({"scorer": SCORER.replace("{3}", "{4}")}, True),
        ({"helper": "count = hash\n"}, True),
        ({"rules": "two\n"}, True),
    ],
)
def test_custom_scorer_digest_changes_only_with_behaviour(tmp_path, edits, is_change_expected):
    assert (
        compute_scorer_digest(tmp_path / "before") != compute_scorer_digest(tmp_path / "after", **edits)
    ) == is_change_expected


def test_all_import_forms_are_followed(tmp_path):
    (tmp_path / "parser.yaml").write_text("title: Mine\n")
    (tmp_path / "parser.py").write_text(
        "import parseproof.version\ndef late():\n    from parseproof import \\\n        errors\n"
        "TEXT = '''\nfrom parseproof.cli import main\n'''\n"
    )
    names = {name.rpartition("/")[2] for name in hash_code_files(str(tmp_path))}
    assert {"parser.py", "parser.yaml", "version.py", "errors.py"} <= names
    assert not any("cli" in name for name in hash_code_files(str(tmp_path)) if name.startswith("scripts"))
    assert compute_code_digest(str(tmp_path))


def test_digest_is_independent_of_python_version(tmp_path):
    (tmp_path / "scorer.py").write_text(SCORER)
    assert summarize_module(tmp_path / "scorer.py").digest[:16] == "ddf06c737d8df6cc"


def test_environment_in_plugin_directory_is_excluded(tmp_path):
    for name in ("parser.py", "venv/pyvenv.cfg", "venv/lib/module.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("import parseproof.errors")
    assert list_plugin_files(str(tmp_path), "parseproof.version") == [str(tmp_path / "parser.py")]
