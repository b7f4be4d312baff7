"""The request settings of a model entry (`models.NAME` in the config), and the chat requests built from them."""

from typing import Any, NamedTuple

from msgspec import Struct, ValidationError, convert, structs

from parseproof.errors import UserError
from parseproof.formats.pages import Rendering


class ChatRequest(Struct):
    """A chat request without its image. A new field must be added to `cache_keys.compute_chat_key` too."""

    prompt: str
    image_first: bool  # whether the image precedes the prompt in the message
    sampling: dict[str, Any]  # further fields of the request body, such as `temperature`
    system: str = ""  # the system prompt
    attempt: int = 0  # not sent; it gives otherwise identical requests different cache keys

    def override_sampling(self, **overrides: Any) -> ChatRequest:
        return structs.replace(self, sampling=self.sampling | overrides)


class EncodedImage(NamedTuple):
    data: bytes
    media_type: str


class Pass(Struct):
    """The template for one kind of request, such as `page` or `crop`, from an entry's `passes`."""

    prompt: str | dict[str, str]  # a mapping has one prompt for each class of crop, such as "Table"
    image_first: bool
    sampling: dict[str, Any]
    system: str = ""  # the system prompt

    def build_request(self, label: str = "", prompt: str | None = None, attempt: int = 0) -> ChatRequest:
        """Build a request with `prompt`, or else with this pass's prompt for the crop class `label`."""
        if prompt is None:
            prompt = self.prompt if isinstance(self.prompt, str) else self.prompt[label]
        return ChatRequest(prompt, self.image_first, self.sampling, self.system, attempt)


class Repairs(Struct):
    """Which corrections for common model failures are enabled."""

    blank: bool = False  # send no request for a blank page
    rotation: bool = False  # turn a rotated page upright before sending it
    loops: bool = False  # retry a response that repeats itself endlessly
    truncation: bool = False  # request the rest of a page whose response reached the token limit


class RequestSettings(Struct):
    """The settings of a model entry that can affect a response. Each run records them in its `contract.json`."""

    protocol: str  # the parser plugin that builds the requests and decodes the responses
    served_name: str  # the `model` field of each request
    passes: dict[str, Pass]  # by the kind of request
    repairs: Repairs
    vllm_fields: bool  # whether the server accepts vLLM's extensions to the OpenAI API
    rendering: Rendering | None = None  # how to render a page to an image; None uses the dataset's page images
    options: dict[str, Any] = {}  # passed to the parser plugin

    @classmethod
    def from_dict(cls, settings: dict[str, Any]) -> RequestSettings:
        try:
            return convert(settings, cls)
        except ValidationError as error:
            raise UserError(f"The model entry is invalid: {error}. Correct it in the config file.") from None


class ClientConfig(Struct):
    """The settings of a model entry that cannot affect a response."""

    concurrency: int  # the maximum number of requests in flight
    timeout_seconds: float
    attempts: int  # for each request, before its page fails
    startup_seconds: float  # the timeout for the server to become ready
    check_page: bool  # whether to verify the model on a page with known text first
    api_key_env: str | None  # the environment variable that contains the API key
    memory_mb: int = 0  # the limit for each worker process of a parser that runs locally; 0 means unlimited
