import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.slurm.cluster import NAMESPACE_OPTIONS, Cluster, wait_until

DEBIAN_PACKAGES = ["slurmctld", "slurmd", "slurm-client", "munge", "iproute2"]


@pytest.fixture
def cluster(tmp_path):
    """Debian's Slurm on one node, with no network but loopback."""
    assert os.geteuid() == 0, "namespaces and mounts need root"
    packages, log = tmp_path / "packages", tmp_path / "node.log"
    (packages / "partial").mkdir(parents=True)
    subprocess.run(["apt-get", "update", "--quiet"], check=True)
    download_options = ["--yes", "--download-only", "--no-install-recommends", "-o", f"Dir::Cache::archives={packages}"]
    subprocess.run(["apt-get", "install", *download_options, *DEBIAN_PACKAGES], check=True)

    script = Path(__file__).with_name("node.sh")
    command = ["unshare", *NAMESPACE_OPTIONS, "--fork", "--kill-child", "--mount-proc", script, packages]
    with (
        log.open("w") as log_file,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log_file, stderr=log_file) as node,
    ):
        try:
            children = Path(f"/proc/{node.pid}/task/{node.pid}/children")
            cluster = Cluster(wait_until(lambda: children.read_text().strip(), 10))
            wait_until(lambda: node.poll() or cluster.run("sinfo", "--noheader", "--format=%T") == "idle", 180)
            assert node.poll() is None, "the cluster did not start"
            yield cluster
        finally:
            node.kill()
            print(log.read_text(), file=sys.stderr)
