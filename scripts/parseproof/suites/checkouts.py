"""Verify that an official scorer's git checkout is unmodified."""

from functools import partial
from pathlib import Path

from parseproof.downloads.checkout import run_git
from parseproof.errors import UserError

_MAX_LISTED_FILES = 5


def verify_clean_checkout(root: Path, revision: str | None, repository: str) -> str:
    """Return the commit at `root`. Raise `UserError` if it is not `revision`, or if the checkout has changes.

    A `revision` of None accepts any commit. `repository` is the name to show in error messages.
    """
    advice = f"Specify a git checkout of {repository} that has the required commit, instead of {root}."
    run_in_checkout = partial(run_git, "--no-optional-locks", "-C", root, advice=advice)
    commit = run_in_checkout("rev-parse", "HEAD")
    if revision and commit != run_in_checkout("rev-parse", "--verify", f"{revision}^{{commit}}"):
        raise UserError(f"The scorer's checkout {root} is at {commit}, not {revision}. Check out that commit.")
    # `status` omits the files that git ignores. `ls-files` lists the Python ones, because they can still be imported.
    changes = run_in_checkout("status", "--porcelain", "--untracked-files=normal") or run_in_checkout(
        "ls-files", "--others", "src/*.py"
    )
    if changes:
        changed_files = ", ".join(line.strip() for line in changes.splitlines()[:_MAX_LISTED_FILES])
        raise UserError(
            f"The scorer's checkout {root} has changes ({changed_files}). Revert them, or use a clean checkout."
        )
    return commit
