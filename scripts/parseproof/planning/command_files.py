"""Find the local files, such as scripts, in a command that the config gives for a model.

They are hashed into the model's response cache key, so that editing one invalidates its cached responses.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

# Output files change in every run, so hashing them would invalidate the cache. This matches the word before such a
# file: a shell redirection, `tee`, `-o`, or an option such as `--log-file` or `--output`.
_WORD_BEFORE_OUTPUT_FILE = re.compile(r"[&>|]*>[&>|]*|tee|-o|--?(.*[-_])?(log|out|output|cache)([-_]?(file|path|to))?")
_LOG_SUFFIX = ".log"
_TEE_APPEND_OPTIONS = (("tee", "-a"), ("tee", "--append"))
# Never hashed. `/dev/stdout`, for example, is a regular file while that stream is redirected to a log.
_PSEUDO_FILE_PREFIXES = ("/dev/std", "/dev/fd/", "/proc/")
_ELF_MAGIC = b"\x7fELF"


def find_command_files(command: Sequence[str], directory: str) -> list[str]:
    """Return the existing input files of `command`, spelled as in it. `directory` is its working directory."""
    return sorted({name for name in _list_candidate_paths(command) if _is_local_file(Path(directory), name)})


def _list_candidate_paths(command: Sequence[str]) -> Iterator[str]:
    """Yield each word of `command` that may be an input file, and the source file of a `-m MODULE` option."""
    words = [word for argument in command for word in _split_argument(argument)]
    words = [word for previous, word in pairwise(["", *words]) if (previous, word) not in _TEE_APPEND_OPTIONS]
    for previous, word in pairwise(["", *words]):
        if not (_WORD_BEFORE_OUTPUT_FILE.fullmatch(previous) or word.endswith(_LOG_SUFFIX)):
            yield word
        if previous == "-m":
            yield word.replace(".", "/") + ".py"


def _split_argument(argument: str) -> list[str]:
    """Split `--option=value`. For an argument with spaces, also return its words, since it may be shell code."""
    lexer = shlex.shlex(argument, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = [argument]
    with suppress(ValueError):  # unbalanced quotes
        words += list(lexer) if " " in argument else []
    return [part for word in words for part in (word.split("=", 1) if word.startswith("-") else [word])]


def _is_local_file(directory: Path, name: str) -> bool:
    """Return whether `name` is a readable file other than an installed program, which varies by machine.

    An ELF binary outside `directory`, such as an interpreter, counts as an installed program.
    """
    path = directory / name
    if name.startswith(_PSEUDO_FILE_PREFIXES) or not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return False
    with path.open("rb") as file:
        return path.resolve().is_relative_to(directory.resolve()) or file.read(len(_ELF_MAGIC)) != _ELF_MAGIC
