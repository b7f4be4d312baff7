"""Read the run directories and bundles (archives of runs) that releases 0.1 to 0.3 wrote. Standard library only."""

from pathlib import Path

# The module of the step that builds predictions, as the receipts (job records) of 0.3 and earlier name it.
LEGACY_PREDICTION_MODULE = "parseproof.inference.replay"


def has_legacy_journal(results_directory: Path, model: str) -> bool:
    """Return whether `model` has a response cache in a run's own directory, where 0.1 and 0.2 stored it."""
    return any(results_directory.glob(f"*/{model}/journal/*"))


def write_legacy_conda_pins(packages_directory: Path, workflow_directory: Path) -> None:
    """Make the workflow of a 0.2 bundle install its conda packages from `packages_directory`.

    That workflow has no conda lock files. Instead, the bundle lists each environment's package files in
    `<environment>.txt`, from which this writes a pin file: the explicit list of package URLs that Snakemake installs.
    Later bundles have no such lists.
    """
    for package_list in packages_directory.glob("*.txt"):
        urls = [(packages_directory / "conda" / name).absolute().as_uri() for name in package_list.read_text().split()]
        pin_file = workflow_directory / "envs" / f"{package_list.stem}.linux-64.pin.txt"
        pin_file.write_text("\n".join(["@EXPLICIT", *urls, ""]))
