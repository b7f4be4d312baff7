import pytest

from parseproof.errors import UserError
from parseproof.planning.config import list_suite_names, load_config, read_suite
from parseproof.planning.config_files import load_schema, validate_against_schema
from parseproof.suites import load_suite_module

SUITE_YAML = "title: Words\nprompt: Read.\nenvironments: {pages: pages, scorer: core}\n"


@pytest.mark.parametrize("name", list_suite_names())
def test_builtin_suites_match_schema(name):
    validate_against_schema(read_suite(name), load_schema("suite"))


# The v1.6 scorer can be imported only in its own environment.
@pytest.mark.parametrize(
    "name", [name for name in list_suite_names() if read_suite(name).get("fast_engine") and name != "omnidocbench_v16"]
)
def test_builtin_fast_engine_lists_tested_sources(name):
    assert {len(digest) for digest in load_suite_module(name, "scorer").FAST_ENGINE_SOURCES} == {64}


@pytest.mark.parametrize(
    ("suite_yaml", "message"),
    [
        (None, "words has no suite.yaml"),
        (SUITE_YAML.replace("prompt", "promt"), "Did you mean `prompt`"),
        (SUITE_YAML.replace("core}", "cor}"), "an environment cannot be `cor`"),
    ],
)
def test_invalid_custom_suite_is_rejected_early(tmp_path, suite_yaml, message):
    (directory := tmp_path / "words").mkdir()
    for name in ("pages.py", "scorer.py"):
        (directory / name).touch()
    if suite_yaml:
        (directory / "suite.yaml").write_text(suite_yaml)
    with pytest.raises(UserError, match=message):
        load_config({"paths_from": str(tmp_path), "benchmarks": {"mine": {"suite": "./words", "path": "data"}}})
