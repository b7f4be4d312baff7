"""Simulate a file system without `flock`, for every program, with an LD_PRELOAD library."""

import shutil
import subprocess

import pytest

LIBRARY_SOURCE = """
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int file, int operation) {
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0 && !strncmp(path, ROOT, strlen(ROOT))) {
        errno = FAILURE;
        return -1;
    }
    return syscall(SYS_flock, file, operation);
}
"""


def build_no_flock_variables(root, failure="ENOSYS"):
    """Return the variables that make `flock` fail under `root`. Lustre returns ENOSYS, and NFS ENOLCK."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    library = root / "no-flock.so"
    command = ["cc", "-shared", "-fPIC", f'-DROOT="{root}"', f"-DFAILURE={failure}", "-x", "c", "-", "-o", library]
    subprocess.run(command, input=LIBRARY_SOURCE, text=True, check=True)
    return {"LD_PRELOAD": str(library)}
