"""Runs commands inside the namespaces of a running node.sh."""

import subprocess
import time

NAMESPACE_OPTIONS = ["--mount", "--net", "--pid", "--uts"]


class Cluster:
    def __init__(self, init_pid):
        self.nsenter_command = ["nsenter", f"--target={init_pid}", *NAMESPACE_OPTIONS]

    def run(self, *command):
        return subprocess.run([*self.nsenter_command, *command], capture_output=True, text=True).stdout.strip()

    def list_jobs(self):
        """Return every job submitted so far, as `squeue` reports it."""
        fields = ["JobID", "Partition", "State", "tres-per-job", "MaxNodes", "Comment"]
        rows = self.run("squeue", "--noheader", "--states=all", "--Format=" + ":|,".join(fields) + ":|")
        return [dict(zip(fields, row.split("|"), strict=False)) for row in rows.splitlines()]


def wait_until(condition, timeout_seconds):
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.5)
    return value
