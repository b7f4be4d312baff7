"""The simulated workload: the length of each response, and the table regions of each page."""

import random
from dataclasses import dataclass
from math import log

from parseproof.document.box import Box
from parseproof.parsers.crops import compute_crop_window

PAGE_SIZE = (1275, 1650)
PAGE_COUNT = 2078
# The loop probability of pages is published. The other values are assumptions, chosen with the fit: the published
# rates leave detection and crops together about 40% of the page pass's work.
LOOP_PROBABILITY = {"page": 0.02, "detection": 0.005, "crop": 0.005}
MEDIAN_TOKENS = {"page": 900, "detection": 60, "crop": 200}
MAX_TOKENS = {"page": 8744, "detection": 4096, "crop": 8744}
LOG_TOKENS_SIGMA = 0.7
REGIONS_PER_PAGE = (0, 0, 0, 1, 1, 1, 1, 2, 2, 3)


@dataclass(frozen=True)
class ResponseLength:
    token_count: int  # the length of the response if it does not loop
    is_looping: bool


def sample_response_length(pass_name: str, image_id: object, temperature: float = 0) -> ResponseLength:
    """Sample a log-normal length for `pass_name`, seeded by `image_id`: a page's index, or a crop's pixel size.

    A looping response repeats itself until the token limit. A `temperature` above 0.3 avoids half the loops.
    """
    rng = random.Random(f"{pass_name} {image_id}")
    token_count = min(
        MAX_TOKENS[pass_name] // 2, 1 + int(rng.lognormvariate(log(MEDIAN_TOKENS[pass_name]), LOG_TOKENS_SIGMA))
    )
    is_looping = rng.random() < LOOP_PROBABILITY[pass_name]
    avoids_loop = temperature > 0.3 and random.Random(f"{image_id} {temperature}").random() < 0.5
    return ResponseLength(token_count, is_looping and not avoids_loop)


def count_response_tokens(pass_name: str, image_id: object) -> int:
    length = sample_response_length(pass_name, image_id)
    return MAX_TOKENS[pass_name] if length.is_looping else length.token_count


def generate_regions(page_index: int) -> list[Box]:
    rng = random.Random(page_index)
    return [
        Box(0.08, top, round(rng.uniform(0.5, 0.95), 4), round(top + rng.uniform(0.1, 0.28), 4))
        for top in (0.05, 0.35, 0.65)[: rng.choice(REGIONS_PER_PAGE)]
    ]


def compute_crop_sizes(page_index: int) -> list[tuple[int, int]]:
    """Return the pixel sizes of the page's crops, by which the server identifies them."""
    windows = filter(None, (compute_crop_window(box, PAGE_SIZE) for box in generate_regions(page_index)))
    return [(window.right - window.left, window.bottom - window.top) for window in windows]
