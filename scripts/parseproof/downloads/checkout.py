"""Clone the git repository of a scorer or a parser's program, or use a local clone, and record its commit."""

import os
import shutil
import subprocess
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import write_json
from parseproof.storage.ownership import list_files, require_owned

_ACCESS_ADVICE = (
    "Check the network and `{key}.repo`. Alternatively, `{key}.path` selects a local clone, "
    "and `{key}: null` selects the PyPI release, if there is one."
)


def fetch_checkout(
    source: Path, revision: str | None = None, repo: str = "", path: Path | None = None, config_key: str = "scorer"
) -> None:
    """Clone `repo` at `revision`, or use the checkout at `path`, and write its location and commit to `source`.

    `source` is a JSON file, and the clone's directory is its path without the suffix. `config_key` is the config
    section that errors refer to.
    """
    if path:
        root, origin = path.resolve(), "local path"
        if not (root / ".git").exists():
            raise UserError(f"{root} is not a git checkout. Set `{config_key}.path` to the top directory of a clone.")
    else:
        root, origin = source.with_suffix(""), repo
        _clone_repository(repo, revision or "HEAD", root, config_key)
    head = run_git("-C", root, "rev-parse", "HEAD", advice="Check the directory's owner and permissions.")
    if revision and head != revision:
        raise UserError(
            f"{root} is at {head}, not at {revision}. Check out that commit, "
            f"or set `{config_key}.revision` to the full hash of the commit that you want."
        )
    write_json(source, Source(root=str(root), origin=origin, revision=head))


def require_repository_access(repo: str, config_key: str) -> None:
    """Raise `UserError` if git cannot read `repo`, without cloning it. The error refers to the section `config_key`."""
    run_git("ls-remote", "--", repo, "HEAD", advice=_ACCESS_ADVICE.format(key=config_key))


def read_committed_file(root: Path, commit: str, name: str, advice: str) -> str | None:
    """Return the text of the file `name` at `commit`, or None if that commit has no such file."""
    if not run_git("-C", root, "ls-tree", "--end-of-options", commit, name, advice=advice):
        return None
    return run_git("-C", root, "cat-file", "blob", f"{commit}:{name}", advice=advice)


def _clone_repository(repo: str, revision: str, root: Path, config_key: str) -> None:
    if root.exists():
        require_owned(_list_local_changes(root), owned={}, alternative=f"set `{config_key}.path` to their directory")
        shutil.rmtree(root)
    # Disable line-ending conversion regardless of the user's git settings, because file digests are recorded.
    run_git(
        *("clone", "--quiet", "--no-checkout", "--config", "core.autocrlf=false", "--", repo, root),
        advice=_ACCESS_ADVICE.format(key=config_key),
    )
    run_git(
        *("-C", root, "switch", "--quiet", "--detach", "--", revision),
        advice=f"Set `{config_key}.revision` to a commit of {repo}.",
    )


def _list_local_changes(root: Path) -> list[Path]:
    """Return the untracked, modified and staged files in `root`, or all its files if it is not a repository."""
    if not (root / ".git").is_dir():
        return list_files(root)
    options = ("-z", "--others", "--modified", "--exclude=__pycache__")
    repository_options, advice = ("--git-dir", ".git", "-C", root), f"Delete {root}."
    names = run_git(*repository_options, "ls-files", *options, advice=advice)
    names += run_git(*repository_options, "diff", "--cached", "--name-only", "-z", "--diff-filter=d", advice=advice)
    return [root / name for name in names.split("\0") if name]


def run_git(*arguments: str | Path, advice: str) -> str:
    """Run git with `arguments` and return its output. If it fails, raise a `UserError` that ends with `advice`."""
    if not shutil.which("git"):
        raise UserError("git is needed to clone or verify a repository, but it is not installed. Install git.")
    # GitHub prompts for a password if the repository does not exist, and a job has no terminal.
    result = subprocess.run(
        ["git", *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
    )
    if result.returncode:
        raise UserError(f"Could not get the checkout. git printed:\n{result.stderr.strip()}\n{advice}")
    return result.stdout.strip()
