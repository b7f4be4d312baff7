"""The stored records of inference: models, responses and token usage.

A journal is an append-only file of cached responses. A mode is one of a parser's strategies, such as `single` (one
request per page) or `double` (also one per crop). A pass is a kind of request, such as `page` or `crop`. A repair
is an automatic correction of a request or its response, such as a retry. A shard is one job's share of the pages.
"""

from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from parseproof.document.box import Box, Window
from parseproof.formats.record import Record

COMMAND_FILES_KEY = "command_files"  # the key of `Runtime.identity` for the SHA-256 of each file that a command names
# The finish reasons of a response that the server stopped: at the token limit, or because it detected a loop.
TRUNCATED_FINISH_REASONS = ("length", "repetition")
# Maps each service's finish reasons to parseproof's. Any other, such as a content filter's, is a failed request.
_FINISH_REASONS = {
    **dict.fromkeys(("stop", "stop_sequence", "eos", "eos_token", "end_turn", "complete", "completed"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "model_context_window_exceeded": "length",
    "repetition": "repetition",
}


def normalize_finish_reason(finish_reason: str) -> str | None:
    """Return "stop" or one of `TRUNCATED_FINISH_REASONS`, or None if `finish_reason` means a failed request."""
    return _FINISH_REASONS.get(finish_reason.lower())


class Program(Struct, kw_only=True):
    """A parser's plugin directory, and the interpreter of its environment."""

    plugin: str = field(name="folder")
    python: str
    check: str | None = None  # a "module:function" that validates the model's options, before the first page
    directory: str = "."  # the base of the user's relative paths
    import_path: str | UnsetType = UNSET  # a git checkout's `src` directory, searched before installed packages


class Runtime(Record, kw_only=True):
    """A prepared model: its identity, and how to connect to it or launch it."""

    identity: dict[str, Any]  # what can affect a response; it keys the cache, so it has nothing machine-specific
    # the identity under which parseproof 0.1 and 0.2 cached this model's responses, if it differs from `identity`
    legacy_identity: dict[str, Any] | None = field(default=None, name="earlier_identity")
    program: Program | None = None  # set if the parser calls a library or a command, and not a server
    software: dict[str, str] = {}  # the server's package versions
    entry: str | None = None  # the model's name in the config; its URL may hold a secret, so is not stored here
    endpoint: str | None = None  # an explicit URL, used if `entry` is None
    launch: dict[str, Any] | None = None  # how to start the server, in a form that depends on its kind


class Contract(Record, kw_only=True):
    """`contract.json`: every setting that can change a response, and the identities of model, data and software."""

    benchmark: str
    model: str
    identity: dict[str, Any]  # the model's `Runtime.identity`
    settings: dict[str, Any]  # the model's `RequestSettings`
    data: dict[str, Any]  # the page count, the images' digest and the dataset's origin
    software: dict[str, str]


class Part(Struct, omit_defaults=True):
    """One of the responses that together cover a page whose first response was truncated."""

    raw_out: str  # the response's text
    finish_reason: str | None
    blank_boxes: list[Box] = []  # of elements that have text but are blank in the image; decoding drops them


class Reply(Record, kw_only=True):
    """A response for a page: a row of `direct.jsonl.gz` or, for boxes alone, of `detection_predictions.jsonl.gz`."""

    key: str  # the page's identifier
    raw_out: str | None  # the response's text; null is equivalent to ""
    finish_reason: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    rotation: int = 0  # clockwise degrees applied to the page before sending; boxes refer to the rotated image
    # The repairs applied: "blank" (no request was sent), "rotation", "loops" (a repetitive response was retried),
    # "truncation" (the rest of the page was requested) and "shrunk" (the image was sent at a smaller size).
    repairs: list[str] = []
    first_raw_out: str | None = None  # the response that a repair replaced
    parts: list[Part] = []  # if set, they replace the truncated `raw_out`; in reading order
    image_size: tuple[int, int] | None = None  # of the image as it was sent

    @property
    def text(self) -> str:
        return self.raw_out or ""


class CropReply(Reply, kw_only=True):
    """A row of `crop_predictions.jsonl`. A page's crops are in the order of their regions."""

    label: str  # the region's class, such as "Table"
    box: Box  # the region in fractions of the page, without the margin that the crop adds
    window: Window  # the rectangle of page pixels that was sent
    page_size: tuple[int, int]  # width and height in pixels


class Failure(Record, kw_only=True):
    """A page for which a mode lacks at least one response."""

    key: str
    cause: str


class Usage(Struct, kw_only=True):
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0  # the part of `prompt_tokens` read from the service's prompt cache
    cache_write_tokens: int = 0  # the part of `prompt_tokens` written to it
    request_seconds: float = 0.0  # summed over concurrent requests, so it is not wall time
    dollars: float | None = None  # the cost reported by the service, if it reported one for every request

    @classmethod
    def from_response(cls, response: "CachedResponse") -> "Usage":
        return cls(
            requests=1,
            prompt_tokens=response.prompt_tokens,
            completion_tokens=response.completion_tokens,
            cached_tokens=response.cached_tokens,
            cache_write_tokens=response.cache_write_tokens,
            request_seconds=response.seconds,
            dollars=response.dollars,
        )

    def add(self, other: "Usage") -> None:
        costs = [usage.dollars for usage in (self, other) if usage.requests]
        self.dollars = None if None in costs or not costs else round(sum(filter(None, costs), 0.0), 12)
        self.requests += other.requests
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens
        self.cached_tokens += other.cached_tokens
        self.cache_write_tokens += other.cache_write_tokens
        self.request_seconds = round(self.request_seconds + other.request_seconds, 3)


class Cost(Record, kw_only=True):
    """`cost.json`: the usage of one mode's requests, by pass, including those that an earlier job cached."""

    passes: dict[str, Usage]
    seconds: float | None = None  # the inference time: the sum of `ModeReplies.seconds`; None if any is unknown


class CachedResponse(Record, kw_only=True):
    """A row of the journal: the finished response to one request."""

    # the digest of the request's content
    cache_key: str = field(name="request")
    content: str
    finish_reason: str | None
    prompt_tokens: int
    completion_tokens: int  # including reasoning tokens
    seconds: float
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    dollars: float | None = None  # the cost reported by the service, if any
    shrunk_to: tuple[int, int] | None = None  # the reduced image size, if the service rejected the original


def is_exhausted_by_reasoning(response: CachedResponse, reasoning_tokens: int = 0) -> bool:
    """Return whether `response` is empty because reasoning used up its token limit.

    If `reasoning_tokens` is 0, reasoning is inferred from a response with prompt tokens but no completion tokens.
    """
    has_reasoned = reasoning_tokens > 0 or (response.prompt_tokens > 0 and response.completion_tokens == 0)
    return has_reasoned and response.finish_reason in TRUNCATED_FINISH_REASONS and not response.content.strip()


class ModeReplies(Struct, kw_only=True):
    """The results for a page that are specific to one mode."""

    crops: list[CropReply] = []
    usage: dict[str, Usage] = {}  # by pass
    failure: str | None = None
    seconds: float | None = None  # the page's equal share of its job's time, if the job ran only this mode


class PageReplies(Record, kw_only=True):
    """A row of an inference job's output: all the responses for one page."""

    key: str
    direct: Reply | None  # for the whole page
    detection: Reply | None  # for the layout boxes alone
    modes: dict[str, ModeReplies]
