"""Generation with Transformers on the CPU, for models of granite-docling's architecture (Idefics3)."""

from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Event
from typing import Any

import torch
from transformers import AutoProcessor, Idefics3ForConditionalGeneration, StoppingCriteriaList
from transformers.modeling_outputs import BaseModelOutputWithPooling

from parseproof.errors import UserError
from parseproof.serving.cpu.api import Generation, Sampling
from parseproof.storage.hashes import hash_bytes

_MAX_CACHED_TILES = 256  # 38 MB for granite-docling-258M
_PROGRESS_INTERVAL_TOKENS = 20


class Engine:
    """Runs the model in `weights_directory`. An image is split into tiles, and each tile's embedding is cached."""

    def __init__(self, weights_directory: str, thread_count: int, report_progress: Callable[[str], None]) -> None:
        torch.set_num_threads(thread_count)
        torch.manual_seed(0)
        self._processor = AutoProcessor.from_pretrained(weights_directory)
        # The checkpoint is bfloat16, which most CPUs only emulate.
        self._model = Idefics3ForConditionalGeneration.from_pretrained(weights_directory, dtype=torch.float32)
        self._report_progress = report_progress
        self._tile_cache: OrderedDict[str, torch.Tensor] = OrderedDict()

    @torch.inference_mode()
    def generate(self, messages: list[dict[str, Any]], sampling: Sampling, cancelled: Event) -> Generation:
        """Generate the response to `messages`. Raises `CancelledError` once `cancelled` is set."""

        def report_step(description: str) -> None:
            if cancelled.is_set():
                raise CancelledError
            self._report_progress(description)

        def has_repetition(token_ids: torch.Tensor, *_args: Any, **_kwargs: Any) -> bool:
            """Return whether the output loops, and report progress. Transformers calls it after each token."""
            output_ids = token_ids[0, prompt_length:].tolist()
            if len(output_ids) % _PROGRESS_INTERVAL_TOKENS == 0:
                report_step(f"{len(output_ids):,} tokens generated")
            return bool(sampling.repetition_detection and sampling.repetition_detection.has_repetition(output_ids))

        inputs = self._processor.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
        prompt_length = inputs["input_ids"].shape[1]
        context_length = self._model.config.text_config.max_position_embeddings
        if prompt_length >= context_length:
            raise UserError(f"The prompt has {prompt_length} tokens, but the context length is {context_length}.")
        if "pixel_values" in inputs:
            features = self._encode_tiles(inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask"), report_step)
            inputs["mm_encoder_outputs"] = {"image": BaseModelOutputWithPooling(pooler_output=[features])}
        if sampling.seed is not None:
            torch.manual_seed(sampling.seed)
        token_ids = self._model.generate(
            **inputs,
            **_build_sampling_options(sampling),
            max_new_tokens=min(sampling.max_tokens or context_length, context_length - prompt_length),
            stopping_criteria=StoppingCriteriaList([has_repetition]),
            use_cache=True,  # granite-docling's generation_config.json disables the KV cache
        )
        output_ids = token_ids[0, prompt_length:].tolist()
        has_end_token = output_ids[-1] == self._model.generation_config.eos_token_id
        text = self._processor.decode(
            output_ids[:-1] if has_end_token else output_ids, skip_special_tokens=sampling.skip_special_tokens
        )
        finish_reason = "stop" if has_end_token else "repetition" if has_repetition(token_ids) else "length"
        return Generation(text, finish_reason, prompt_length, len(output_ids))

    def _encode_tiles(
        self, pixel_values: torch.Tensor, attention_mask: torch.Tensor, report_step: Callable[[str], None]
    ) -> torch.Tensor:
        """Run the vision encoder once per distinct tile.

        Encoding takes half of the time spent on a page. Blank tiles are identical, and so are most tiles of a page that
        a client sends again with some regions masked.
        """
        features = []
        tiles = list(zip(pixel_values.split(1, dim=1), attention_mask.split(1, dim=1), strict=True))
        for index, (tile, mask) in enumerate(tiles):
            report_step(f"encoding image tile {index + 1} of {len(tiles)}")
            key = hash_bytes(tile.numpy().tobytes() + mask.numpy().tobytes())
            if key not in self._tile_cache:
                self._tile_cache[key] = self._model.get_image_features(tile, mask, return_dict=True).pooler_output[0]
            self._tile_cache.move_to_end(key)
            features.append(self._tile_cache[key])
            if len(self._tile_cache) > _MAX_CACHED_TILES:
                self._tile_cache.popitem(last=False)
        return torch.cat(features)


def _build_sampling_options(sampling: Sampling) -> dict[str, Any]:
    options = {"do_sample": sampling.temperature > 0, "repetition_penalty": float(sampling.repetition_penalty)}
    if sampling.temperature > 0:
        # A `top_k` of -1 means no limit in vLLM. In Transformers, only 0 does.
        options |= {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": max(sampling.top_k, 0)}
    return options
