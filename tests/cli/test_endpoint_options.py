"""The options that define an endpoint's entry without a config file."""

import re
from argparse import ArgumentParser

import pytest

from parseproof.cli import main
from parseproof.cli.run_options import add_run_options, parse_run_options
from parseproof.errors import UserError
from tests.inference.run import generate_page_image
from tests.support.server import ScriptedServer
from tests.support.workflow import parseproof

URL = "http://127.0.0.1:1/v1"
TOKEN, API_KEY = "tok-5c1f9a7e2b", "sk-77d0c3e1b9"


def parse_config(command_line):
    add_run_options(parser := ArgumentParser())
    arguments, arguments.snakemake = parser.parse_known_args(command_line.split())
    return parse_run_options(arguments).plan.config


@pytest.mark.parametrize(("served_name", "entry_name"), [("org/Model-7B", "org_Model-7B"), ("llama3:8b", "llama3_8b")])
def test_served_name_defines_an_entry_with_a_file_safe_name(served_name, entry_name):
    config = parse_config(f"--model {served_name} --endpoint {URL} --api-key-env MY_KEY --revision 1.10")
    expected = {"served_name": served_name, "endpoint": URL, "protocol": "markdown", "api_key_env": "MY_KEY"}
    assert config["model"] == entry_name
    assert config["models"][entry_name].items() >= (expected | {"revision": "1.10"}).items()


def test_each_command_gets_a_new_revision():
    first, second = (parse_config(f"--model mine --endpoint {URL}")["models"]["mine"]["revision"] for _ in range(2))
    assert first != second


def test_endpoint_serves_only_the_names_without_a_backend():
    config = parse_config(f"--model a/b,local,c --endpoint {URL} --protocol dots --config models.c.price.page=0.01")
    assert config["selected"]["models"] == ["a_b", "local", "c"]
    assert [name for name, entry in config["models"].items() if entry.get("endpoint")] == ["c", "a_b"]
    assert [config["models"][name]["protocol"] for name in ("a_b", "local", "c")] == ["dots", "nemotron", "dots"]
    assert config["models"]["c"]["price"] == {"page": 0.01}


def test_built_in_entry_keeps_its_protocol_and_a_configured_served_name():
    entry = parse_config(f"--model dots --endpoint {URL} --config models.dots.served_name=org/dots")["models"]["dots"]
    assert (entry["protocol"], entry["endpoint"], entry["served_name"]) == ("dots", URL, "org/dots")


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        (f"--endpoint {URL}", "--endpoint requires --model"),
        ("--model local --revision 2", "--revision requires --endpoint"),
        (f"--model local,dots --endpoint {URL}", "--endpoint is ambiguous"),
        (f"--model a/b,a:b --endpoint {URL}", "would share the directory `a_b`"),
        (f"--model a --endpoint {URL} --config models.a.predictions=saved", "already has `predictions`"),
        (f"--model a --endpoint {URL} --config models.a.endpoint={URL}", "already has `endpoint`"),
        (f"--model a --endpoint {URL} --config models.a=1", "must be a mapping"),
        (f"--model a --endpoint {URL} --protocol markdwn", "Did you mean `markdown`"),
    ],
)
def test_invalid_options_are_rejected(command_line, expected):
    with pytest.raises(UserError, match=expected):
        parse_config(command_line)


@pytest.mark.parametrize("options", [["--endpoint", f"{URL}?key={TOKEN}"], ["--endpoint", URL, "--api-key-env", TOKEN]])
def test_rejected_secret_is_not_printed(options, capsys):
    assert main(["run", "--model", "mine", *options]) == 1
    error = capsys.readouterr().err
    assert "has an invalid format" in error
    assert TOKEN not in error


@pytest.mark.workflow
def test_convert_reuses_responses_only_with_the_printed_revision_and_stores_no_secret(tmp_path):
    (tmp_path / "page.jpg").write_bytes(generate_page_image(0))
    with ScriptedServer(lambda _: "Some text", name="org/Model:8b") as server:
        command = ["convert", "page.jpg", "--output", "out", "--model", server.name, "--api-key-env", "MY_KEY"]
        command += ["--endpoint", server.url.replace("/v1", f"/{TOKEN}/v1")]
        command += ["--config", "models.org_Model_8b.repairs={blank: false, rotation: false}"]

        def run_convert(*options):
            return parseproof(*command, *options, cwd=tmp_path, env={"MY_KEY": API_KEY}).output

        first_output = run_convert()
        revision = re.search(r"add `--revision (\S+)`", first_output.splitlines()[-1])[1]
        second_output = run_convert()
        assert server.request_count == 2
        assert "--revision" not in run_convert("--revision", revision)
        assert server.request_count == 2
    request = server.requests[0]
    assert (request.body["model"], request.headers["Authorization"]) == ("org/Model:8b", f"Bearer {API_KEY}")
    assert request.http.path.startswith(f"/{TOKEN}/")
    assert (tmp_path / "out/page.jpg.md").read_text().strip() == "Some text"
    stored_bytes = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (TOKEN, API_KEY):
        assert secret.encode() not in stored_bytes + (first_output + second_output).encode()
