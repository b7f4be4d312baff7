"""`parseproof plan` and `parseproof prepare`, from the command line."""

import json
import os
import subprocess

import pytest

from parseproof.datasets.catalog import write_sample
from tests.planning.test_checks import SLURM_SCRIPTS
from tests.support.hub import Hub, read_tree
from tests.support.server import ScriptedServer
from tests.support.workflow import ENVIRONMENT, SERVER_COMMAND, build_command_line, build_endpoint_config, parseproof

pytestmark = pytest.mark.workflow

COMMIT = "1" * 40
# Runs its arguments in a new network namespace that has only the loopback interface.
NO_NETWORK_COMMAND_PREFIX = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_estimates_agree_with_the_requests_that_are_then_sent(tmp_path):
    with ScriptedServer() as server:
        config = build_endpoint_config(server, protocol="markdown", price={"input": 100, "output": 0})

        def get_estimate():
            output = parseproof("plan", "--json", cwd=tmp_path, config=config).output
            return json.loads(output[output.index("{") :])["runs"][0]

        estimate = get_estimate()
        assert [estimate[key] for key in ("pages", "cached_responses", "requests_to_send")] == [15, 0, 15]
        assert (estimate["dollars"], estimate["seconds"]) == (None, None)
        assert (server.request_count, server.check_page_count) == (0, 0)
        assert not [*tmp_path.glob("results"), *tmp_path.glob("resources")]

        smoke_target = "results/sample-smoke/scripted/single/cost.json"
        parseproof(
            "run",
            smoke_target,
            "resources/pages/sample-smoke/manifest.jsonl",
            "--limit",
            1,
            cwd=tmp_path,
            config=config,
        )
        parseproof("run", "resources/pages/sample/manifest.jsonl", cwd=tmp_path, config=config)
        smoke_count, results = server.request_count, read_tree(tmp_path / "results")
        estimate = get_estimate()
        assert (estimate["cached_responses"], estimate["requests_to_send"]) == (smoke_count, 15 - smoke_count)
        # The server reports 100 prompt tokens for each request.
        assert estimate["dollars"] == pytest.approx(0.01 * (15 - smoke_count))
        assert estimate["cost_basis"] == estimate["time_basis"] == f"a smoke run of {smoke_count} pages"
        assert (server.request_count, read_tree(tmp_path / "results")) == (smoke_count, results)

        parseproof("run", "results/sample/scripted/direct.jsonl.gz", cwd=tmp_path, config=config)
        assert server.request_count == smoke_count + estimate["requests_to_send"]


def test_reference_plan_on_slurm_is_short_and_run_fails_on_the_same_check(tmp_path):
    (tmp_path / "bin").mkdir()
    for name, script in (SLURM_SCRIPTS | {"sinfo": r"printf 'cpu* (null)\na100 gpu:4\n'"}).items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    subprocess.run(["git", "init", "--quiet", tmp_path / "scorer"], check=True)
    config = {"benchmarks": {"parsebench": {"scorer": {"repo": str(tmp_path / "scorer")}}}}
    arguments = ["--profile", "profiles/slurm", "--configfile", "config/reference.yaml"]
    with Hub() as hub:
        weights = {"model.safetensors": bytes(2000), "reference/ignored.txt": bytes(5000)}
        hub.add("model", "nvidia/Nemotron-3.5-Parse", "e5e0406c85ec241b164907bf41ebd648a54e4ea2", weights)
        variables = hub.get_variables(tmp_path / "hub") | {"PATH": f"{tmp_path / 'bin'}:{ENVIRONMENT['PATH']}"}
        plan, run = (
            parseproof(command, *arguments, cwd=tmp_path, config=config, env=variables, check=False)
            for command in ("plan", "run")
        )
    error = "Slurm has no partition `h100`. Set `gpu_partition` in the profile to one of: a100."
    assert (plan.returncode, run.returncode) == (1, 1)
    assert len(plan.output.splitlines()) <= 30
    for text in (error, "at e5e0406c: 2.0 kB", "at 2805a1d9: size unknown", "at least 4,156", "10.62 pages/s"):
        assert text in plan.output
    assert run.output.endswith(f"error: {error}\n")
    assert not hub.downloads
    assert not list(tmp_path.rglob("*.receipt.json"))


def test_prepared_run_finishes_without_a_network(tmp_path):
    if subprocess.run(["env", *NO_NETWORK_COMMAND_PREFIX, "true"], capture_output=True).returncode:
        pytest.skip("creating a network namespace needs `unshare`, `ip` and CAP_SYS_ADMIN")
    write_sample("parsebench", tmp_path / "dataset", tmp_path / "dataset.json")
    (working_directory := tmp_path / "work").mkdir()
    server = {"kind": "vllm", "python": SERVER_COMMAND[2], "command": SERVER_COMMAND}
    config = {
        "models": {"mine": {"weights": {"repo": "org/model", "revision": COMMIT}, "server": server}},
        "benchmarks": {"set": {"suite": "parsebench", "repo": "org/set", "revision": COMMIT}},
    }
    arguments = ["--model", "mine", "--benchmark", "set", "--limit", "1"]
    with Hub() as hub:
        hub.add("model", "org/model", COMMIT, {"model.safetensors": b"weights"})
        hub.add("dataset", "org/set", COMMIT, read_tree(tmp_path / "dataset"))
        variables = hub.get_variables(tmp_path / "hub")
        parseproof("prepare", *arguments, cwd=working_directory, config=config, conda=True, env=variables)
    assert "model.safetensors" in hub.downloads
    assert not (working_directory / "results").exists()

    command = build_command_line("run", *arguments, cwd=working_directory, config=config, conda=True)
    result = subprocess.run(
        [*NO_NETWORK_COMMAND_PREFIX, *command],
        cwd=working_directory,
        env=os.environ | ENVIRONMENT | variables,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    summary = json.loads((working_directory / "results/set-smoke/mine/single/score/summary.json").read_text())
    assert summary["pages"]["scored"] == summary["pages"]["total"] > 0
