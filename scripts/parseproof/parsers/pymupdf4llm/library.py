"""Call pymupdf4llm in a worker process. Runs in the conda environment named `local`."""

import json
import os
from functools import cache
from typing import Any


def convert(path: str, ocr: bool, hidden_text: bool) -> str:
    """Convert the one-page file at `path`. `ocr` enables the library's OCR, and `hidden_text` retains invisible text.

    Return JSON with the page's Markdown and size, and each box's class, corners and character range in the Markdown.
    """
    pymupdf, library, rapidocr = _import_libraries()
    from parseproof.parsers.pymupdf4llm.hidden_text import remove_hidden_text  # must follow `_import_libraries`

    with pymupdf.open(path) as opened:
        document = opened if opened.is_pdf else pymupdf.open(stream=opened.convert_to_pdf())
        document = document if hidden_text else remove_hidden_text(document)
        size = list(document[0].rect)[2:]
        # Without `ocr_function`, the library would prefer any Tesseract that is installed.
        (page,) = library.to_markdown(document, page_chunks=True, use_ocr=ocr, ocr_function=rapidocr.exec_ocr)
    return json.dumps({"text": page["text"], "size": size, "boxes": page["page_boxes"]}, ensure_ascii=False)


@cache
def _import_libraries() -> tuple[Any, Any, Any]:
    """Return `pymupdf`, `pymupdf4llm` and its RapidOCR adapter. ONNX Runtime must be configured before their import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    class SingleThreadOptions(onnxruntime.SessionOptions):  # type: ignore[misc]
        """Limit ONNX Runtime to one thread. There is one worker per core, and the library has no thread setting."""

        def __init__(self) -> None:
            super().__init__()
            self.intra_op_num_threads = 1

    onnxruntime.SessionOptions = SingleThreadOptions
    import pymupdf
    import pymupdf4llm
    from pymupdf4llm.ocr import rapidocr_api

    return pymupdf, pymupdf4llm, rapidocr_api
