"""The settings of a model with `server.kind: vllm`. config/schema/server.yaml describes the keys."""

from typing import Any, Literal

from msgspec import Struct

from parseproof.formats.pages import Source


class Plugin(Struct, kw_only=True):
    """A vLLM plugin whose source is in the model's repository."""

    package: str  # the name of its Python package
    extras: list[str] = []  # the package's optional dependency groups to install


class VllmServer(Struct, kw_only=True):
    gpus: int = 0  # the number of GPUs
    command: list[str] | None = None  # replaces `vllm serve`
    env: dict[str, str] = {}  # environment variables
    flags: dict[str, Any] | None = None  # vLLM's command-line options, by name without `--`
    hopper_flags: dict[str, Any] | None = None  # added to `flags` on Hopper GPUs, such as the H100
    plugin: Plugin | None = None
    versions: dict[str, str | None] | None = None  # required package versions; None accepts any
    environment: str = "vllm"  # the Python environment to install: the name of a lock file in envs/
    requirements: str | None = None  # a requirements file that replaces the lock file's PyPI packages
    python: str | None = None  # an existing interpreter, so that nothing is installed
    gpu_probe: list[str] | None = None  # a command that replaces `nvidia-smi`
    min_gpu_memory_gib: float = 0  # of each GPU's total memory, not its free memory

    @property
    def pinned_versions(self) -> dict[str, str]:
        return {name: version for name, version in (self.versions or {}).items() if version}


class VllmLaunch(Struct, kw_only=True):
    """What is needed to launch vLLM. It is stored as `Runtime.launch`."""

    kind: Literal["vllm"] = "vllm"
    python: str  # the path of the interpreter that has vLLM
    served_name: str  # the model's name in requests
    weights: Source
    server: VllmServer
