"""Compute CDM with OmniDocBench 1.6's official evaluator, typesetting each formula only once.

CDM (character detection matching) typesets two formulas and compares their tokens' bounding boxes.

The evaluator typesets both formulas of every pair, without a cache. A rendering depends only on the formula's TeX
document, so renderings are cached by that document's digest, for ground truth and predictions alike.
"""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple
from unittest.mock import patch

from msgspec import Struct
from PIL import Image

from parseproof.errors import UserError
from parseproof.storage import read_json, write_json
from parseproof.storage.hashes import hash_value
from parseproof.suites.omnidocbench_v16.evaluator import CheckoutModules, EvaluatorWorkspace
from parseproof.suites.omnidocbench_v16.tex import has_file_access

TOKENIZER_TIMEOUT_SECONDS = 30  # the evaluator's own limit, after which it uses the formula unnormalized
_FILE_STEM = "formula"

ElementPair = dict[str, Any]  # an expected (`gt`) and a predicted (`pred`) element that the evaluator has matched


class TexDocument(NamedTuple):
    """A formula as the evaluator passes it to TeX, with a colour for each token."""

    source: str  # the whole `.tex` file
    tokens: tuple[str, ...]

    @property
    def formula(self) -> str:
        return self.source.partition("\\begin{displaymath}\n")[2].rpartition("\n\\end{displaymath}")[0]


class FormulaRendering(Struct):
    """The properties of a typeset formula that CDM uses."""

    size: tuple[int, int]  # the image's width and height in pixels
    boxes: list[tuple[str, list[int]]]  # each visible token, and its bounding box


# Typesets several documents at once. The result omits those that must be typeset one at a time.
BatchTypesetter = Callable[[list[TexDocument]], dict[TexDocument, FormulaRendering]]


class FormulaScorer:
    """Scores formula pairs with cached renderings. Call its methods inside `evaluator.open_workspace`."""

    def __init__(self, evaluator: CheckoutModules, typeset_batch: BatchTypesetter | None = None) -> None:
        self.cache_directory: Path | None = None  # for renderings, shared between jobs
        self._evaluator, self._typeset_batch = evaluator, typeset_batch
        self._renderings: dict[TexDocument, FormulaRendering] = {}

    def score(self, workspace: EvaluatorWorkspace, pairs: list[ElementPair]) -> tuple[list[ElementPair], list[str]]:
        """Return `pairs` with scores under the key `metric`, and the formulas that failed to typeset and so score 0."""
        renderings = self.render(workspace, self._collect_formulas(pairs))

        def write_cached_rendering(arguments: tuple[Any, ...]) -> None:
            latex, file_stem, output_directory, *_ = arguments
            if rendering := renderings[latex]:
                _write_rendering(rendering, Path(output_directory), file_stem)

        # `latex2bbox_color` is the evaluator's function that typesets a formula, and writes its boxes and image.
        with patch.object(self._evaluator.cdm, "latex2bbox_color", write_cached_rendering):
            scored_pairs = [self._score_pair(pair)["sample"] for pair in pairs]
        return scored_pairs, [latex for latex, rendering in renderings.items() if latex and not rendering]

    def render(self, workspace: EvaluatorWorkspace, formulas: Iterable[str]) -> dict[str, FormulaRendering | None]:
        """Return each formula's rendering, from the cache if possible, or None if it cannot be typeset."""
        documents = {latex: self._build_document(latex) if latex else None for latex in formulas}
        uncached_formulas = {
            document: latex
            for latex, document in documents.items()
            if document and not self._load_cached_rendering(document)
        }
        batch_renderings = self._typeset_batch(list(uncached_formulas)) if self._typeset_batch else {}
        new_renderings = {
            document: batch_renderings.get(document) or self.typeset_single(latex)
            for document, latex in uncached_formulas.items()
        }
        for document, rendering in new_renderings.items():
            if rendering and not workspace.abort_reasons:  # after a timeout the PDF may be incomplete
                self._store_rendering(document, rendering)
        return {
            latex: document and new_renderings.get(document, self._renderings.get(document))
            for latex, document in documents.items()
        }

    def typeset_single(self, latex: str) -> FormulaRendering | None:
        """Typeset one formula with the evaluator's unmodified pipeline."""
        directory = Path(Path(mkdtemp(prefix="tex-", dir=".")).name)  # relative to the workspace
        for name in ("bbox", "vis"):  # the evaluator writes bounding boxes and images to these
            (directory / name).mkdir()
        self._run_typesetter(latex, directory)
        if not (boxes_file := directory / "bbox" / f"{_FILE_STEM}.jsonl").exists():
            return None
        rows = map(json.loads, boxes_file.read_bytes().splitlines())
        with Image.open(directory / "vis" / f"{_FILE_STEM}_base.png") as image:
            return FormulaRendering(image.size, [(row["token"], row["bbox"]) for row in rows if row["bbox"]])

    def _score_pair(self, pair: ElementPair) -> Any:
        # The evaluator calls a pair a "sample". The tuple is its index, the pair, an output directory and the
        # attributes to group by.
        return self._evaluator.metrics._process_single_cdm_sample((0, pair, "result", []))

    def _collect_formulas(self, pairs: list[ElementPair]) -> Iterable[str]:
        """Return the formulas that CDM would typeset, by scoring `pairs` with a stub that records its arguments.

        These are each pair's cleaned formulas, and the alternative form that the evaluator adds to some predictions.
        """
        formulas: list[str] = []

        def record_formulas(expected: str, predicted: str, **_: Any) -> dict[str, float]:
            formulas.extend((expected, predicted))
            return {"F1_score": 0.0}

        with patch.object(self._evaluator.cdm_metric, "cdm_metrics", record_formulas):
            for pair in pairs:
                self._score_pair(pair)
        return dict.fromkeys(formulas)

    def _build_document(self, latex: str) -> TexDocument | None:
        """Run the evaluator's typesetter up to the TeX call, and return the document that it wrote.

        Return None if it wrote none, or if the formula could open a file.
        """
        typesetter = self._evaluator.typesetter
        add_token_colour = typesetter.token_add_color_RGB
        tokens: list[str] = []
        sources: list[str] = []

        def record_tokens(*state: Any) -> Any:
            state = add_token_colour(*state)
            tokens[:] = state[-1]  # the tokens that have been coloured so far
            return state

        def record_source(command: str) -> None:
            # The evaluator deletes the file after this call.
            sources.extend(path.read_text(encoding="utf-8") for path in directory.glob("*.tex"))

        directory, start_time = Path("sources"), time.monotonic()
        directory.mkdir(exist_ok=True)
        with patch.multiple(typesetter, token_add_color_RGB=record_tokens, run_cmd=record_source):
            self._run_typesetter(latex, directory)
        # The tokenizer can catch its timeout's SIGALRM silently. Log the message that `abort_reasons` looks for.
        if time.monotonic() - start_time >= TOKENIZER_TIMEOUT_SECONDS:
            typesetter.logging.info("ERROR, tokenize latex timeout")
        document = TexDocument(sources[0], tuple(tokens)) if sources else None
        return None if document and has_file_access(document.formula) else document

    def _run_typesetter(self, latex: str, directory: Path) -> None:
        colours = self._evaluator.cdm._get_total_color_list()
        self._evaluator.typesetter.latex2bbox_color((latex, _FILE_STEM, str(directory), str(directory), colours))

    def _load_cached_rendering(self, document: TexDocument) -> bool:
        """Load the document's rendering from `cache_directory` if needed, and return whether it is in memory."""
        if document not in self._renderings and (path := self._get_cache_path(document)):
            with suppress(UserError):  # the file is missing or corrupt
                self._renderings[document] = read_json(path, FormulaRendering)
        return document in self._renderings

    def _store_rendering(self, document: TexDocument, rendering: FormulaRendering) -> None:
        self._renderings[document] = rendering
        if path := self._get_cache_path(document):
            write_json(path, rendering)

    def _get_cache_path(self, document: TexDocument) -> Path | None:
        return self.cache_directory and self.cache_directory / f"{hash_value(document)[:32]}.json"


def _write_rendering(rendering: FormulaRendering, output_directory: Path, file_stem: str) -> None:
    """Write `rendering` as the evaluator would. The image is blank, since only its size is read."""
    lines = (json.dumps({"bbox": box, "token": token}) for token, box in rendering.boxes)
    (output_directory / "bbox" / f"{file_stem}.jsonl").write_text("".join(f"{line}\n" for line in lines))
    Image.new("1", rendering.size).save(output_directory / "vis" / f"{file_stem}_base.png")
