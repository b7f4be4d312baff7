"""Write and unpack bundles: archives from which runs can be verified, and scored again without a GPU.

A run is a directory `results/<dataset>/<model>`. A receipt is a job's JSON record of its input and output hashes.
"""

import re
import shutil
import subprocess
import tarfile
import zlib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from parseproof.environments import conda
from parseproof.environments.build import INSTALLED_LOCK_NAME
from parseproof.environments.conda import CHANNEL
from parseproof.environments.pins import parse_pins
from parseproof.errors import UserError, format_errors
from parseproof.formats.receipts import ArchivedRun, Bundle, Receipt
from parseproof.formats.run_files import is_receipt
from parseproof.migrations.runs import LEGACY_PREDICTION_MODULE, write_legacy_conda_pins
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.provenance.validation import resolve_recorded_path
from parseproof.runs.verify import find_files, verify_directory
from parseproof.storage import open_atomic, read_json, write_json
from parseproof.storage.hashes import hash_file
from parseproof.storage.ownership import require_owned

_WORKFLOW_PATHS = ("Snakefile", "pyproject.toml", "README.md", "config", "envs", "profiles", "rules", "scripts")
# Module prefixes of the steps that `parseproof restore` reruns to score a bundle again.
_RESTORED_STEP_PREFIXES = (
    "parseproof.predictions",
    LEGACY_PREDICTION_MODULE,
    "parseproof.scoring",
    "parseproof.analysis.summary",
)
# An `endpoint: URL` setting in YAML or JSON. Group 1 ends after the host, and the URL's path follows it.
_ENDPOINT_SETTING = re.compile(rb"""(endpoint["']?\s*:\s*["']?https?://[^/\s]+)/[^\s"',}]*""")


def write_bundle(directory: Path, output: Path, include_packages: bool) -> list[str]:
    """Write the runs under `directory` to `output`.

    Returns the source files that `parseproof restore` would use, and that changed after the runs.
    `include_packages` adds the environments' conda and PyPI packages, for installing without a network.
    """
    if output.exists(follow_symlinks=False):
        raise UserError(f"{output} exists already. Remove it, or choose another --output.")
    runs = _find_finished_runs(directory)
    members = {f"workflow/{path.relative_to(WORKFLOW_DIRECTORY)}": path for path in _list_workflow_files()}
    receipts = []
    for run in runs:
        if errors := verify_directory(run).errors:
            details = format_errors({str(path): error for path, error in errors.items()})
            raise UserError(f"{run} does not match its receipts:{details}Run the workflow again before archiving.")
        files = _list_run_files(run)
        members |= {str(path.relative_to(_get_working_directory(run))): path for path in files}
        receipts += [read_json(path, Receipt) for path in files if is_receipt(path)]

    with TemporaryDirectory() as temporary_directory:
        if include_packages:
            fetch_packages({Path(receipt.environment) for receipt in receipts}, Path(temporary_directory, "packages"))
            members |= {
                str(path.relative_to(temporary_directory)): path for path in find_files(Path(temporary_directory))
            }
        members |= _redact_config_files(members, Path(temporary_directory))
        index = Bundle(runs=list(runs.values()), files={name: hash_file(path) for name, path in members.items()})
        write_json(Path(temporary_directory, "bundle.json"), index)
        with (
            open_atomic(output) as file,
            tarfile.open(mode="w:gz", fileobj=file, compresslevel=3, dereference=True) as tar,
        ):
            for name, path in sorted((members | {"bundle.json": Path(temporary_directory, "bundle.json")}).items()):
                tar.add(path, name, filter=_clear_owner)
    code_digests = {
        pair
        for receipt in receipts
        if receipt.step.startswith(_RESTORED_STEP_PREFIXES)
        for pair in receipt.code.items()
    }
    return sorted(
        {
            name
            for name, digest in code_digests
            if not Path(name).is_absolute() and index.files.get(f"workflow/{name}") != digest
        }
    )


def unpack_bundle(bundle: Path, directory: Path) -> None:
    """Extract `bundle`. Raise for a member that is not a regular file, or whose path is outside `directory`."""
    index_path = directory.resolve() / "bundle.json"
    names = [*read_json(index_path, Bundle).files, index_path.name] if index_path.exists() else []
    # Only the files of a previously unpacked bundle may be overwritten.
    owned_files = dict.fromkeys(index_path.parent / name for name in names)
    try:
        with tarfile.open(bundle) as tar:
            for member in tar:
                target = directory.resolve() / member.name
                if not (member.isfile() and target.resolve().is_relative_to(directory.resolve())):
                    raise tarfile.TarError(f"{member.name} is not a regular file inside the bundle")
                require_owned([target], owned_files, alternative="choose another --output")
                with open_atomic(target) as file:
                    shutil.copyfileobj(cast(IO[bytes], tar.extractfile(member)), file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        cause = str(error).partition(":\n")[0]  # tarfile appends one line per compression format that it tried
        raise UserError(f"{bundle} is not a valid bundle ({cause}). Copy or archive it again.") from error


def _get_working_directory(run: Path) -> Path:
    """Return the directory that contains `results/<dataset>/<model>`."""
    return run.parents[2]


def _redact_config_files(members: dict[str, Path], temporary_directory: Path) -> dict[str, Path]:
    """Return copies of the files in config/ with `/v1` as each endpoint's URL path, which may have been a secret."""
    copies = {name: temporary_directory / name for name in members if name.startswith("workflow/config/")}
    for name, copy in copies.items():
        with open_atomic(copy) as file:
            file.write(_ENDPOINT_SETTING.sub(rb"\1/v1", members[name].read_bytes()))
    return copies


def _clear_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def _find_finished_runs(directory: Path) -> dict[Path, ArchivedRun]:
    score_receipts_by_run = defaultdict(list)
    for path in find_files(directory.resolve()):
        if path.match("results/*/*/*/score/receipt.json"):
            score_receipts_by_run[path.parents[2]].append(path)  # results/<dataset>/<model>
    if not score_receipts_by_run:
        raise UserError(f"{directory} contains no scored run. Specify results/, or one scored run under it.")
    if len({_get_working_directory(run) for run in score_receipts_by_run}) > 1:
        raise UserError(f"{directory} contains more than one results/ directory. Specify one of them.")
    return {
        run: ArchivedRun(
            directory=str(run.relative_to(_get_working_directory(run))),
            modes=[path.parents[1].name for path in paths],
            config=max((read_json(path, Receipt) for path in paths), key=lambda receipt: receipt.started).config or {},
        )
        for run, paths in score_receipts_by_run.items()
    }


def _list_workflow_files() -> list[Path]:
    roots = [WORKFLOW_DIRECTORY / name for name in _WORKFLOW_PATHS]
    files = [path for root in roots for path in (find_files(root) if root.is_dir() else [root])]
    return [path for path in files if path.is_file() and "__pycache__" not in path.parts]


def _list_run_files(run: Path) -> list[Path]:
    """Return the files of `run`, and the JSON records under resources/ that its receipts depend on."""
    files = {path for path in find_files(run) if not path.name.startswith(".")}
    resources = _get_working_directory(run) / "resources"
    receipts_by_output = {
        resolve_recorded_path(path, name): path
        for path in find_files(resources)
        if is_receipt(path)
        for name in read_json(path, Receipt).outputs
    }
    pending_receipts = [path for path in files if is_receipt(path)]
    while pending_receipts:
        path = pending_receipts.pop()
        receipt = read_json(path, Receipt)
        for file in (resolve_recorded_path(path, name) for name in receipt.inputs | receipt.outputs):
            # resources/samples/ has the generated datasets, which are not archived.
            if file in receipts_by_output and file.suffix in (".json", ".jsonl") and "samples" not in file.parts[-3:]:
                pending_receipts += {receipts_by_output[file]} - files
                files |= {file, receipts_by_output[file]}
    return sorted(files)


def fetch_packages(environments: set[Path], packages_directory: Path) -> None:
    """Download the packages of `environments` into conda-forge/ and pypi/ under `packages_directory`."""
    current_lock_texts = {path.read_text() for path in WORKFLOW_DIRECTORY.glob("envs/*.yaml")}
    for prefix in sorted(environments):
        # If conda built the environment instead of parseproof, Snakemake's copy of the lock file is next to it.
        lock_files = [path for path in (prefix / INSTALLED_LOCK_NAME, Path(f"{prefix}.yaml")) if path.exists()]
        if not (lock_files and lock_files[0].read_text() in current_lock_texts):
            raise UserError(
                f"The environment {prefix} is missing or out of date. Run the workflow again before archiving."
            )
        pins = parse_pins(lock_files[0].read_text())
        for pin in pins.conda:
            if not (packages_directory / CHANNEL / pin.path).exists():
                conda.download_package(pin, packages_directory / CHANNEL / pin.path)
        # uv has no download command.
        command = [str(prefix / "bin/python"), "-m", "pip", "download", "--quiet", "--no-deps", "--no-build-isolation"]
        command += ["--dest", str(packages_directory / "pypi"), "--requirement", "/dev/stdin"]
        if subprocess.run(command, input="\n".join(pins.pypi), text=True).returncode:
            raise UserError("pip could not download the packages. Check the network, or omit --packages.")


def build_offline_variables(packages_directory: Path, workflow_directory: Path) -> dict[str, str]:
    """Return the environment variables that make the bundle's workflow install from `packages_directory`."""
    write_legacy_conda_pins(packages_directory, workflow_directory)
    url = packages_directory.absolute().as_uri()
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": f"{url}/pypi", "CONDA_CHANNEL_ALIAS": url}
