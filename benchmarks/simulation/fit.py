"""Usage: python -m benchmarks.simulation.fit

Fits the two parameters of `LatencyModel` to NVIDIA's three published H100 rates, sending pages in key order.
"""

from collections import deque

from scipy.optimize import least_squares

from benchmarks.simulation.engine import BatchEngine, LatencyModel
from benchmarks.simulation.workload import PAGE_COUNT, compute_crop_sizes, count_response_tokens

PUBLISHED_PAGES_PER_SECOND = {"single": 15.42, "staged triple": 7.31, "overlapped triple": 10.90}

# A request's response token count, and those of the requests that depend on its response.
SimulatedRequest = tuple[int, list[int]]


def simulate_duration(latency: LatencyModel, requests: list[SimulatedRequest], concurrency: int) -> float:
    engine, waiting, elapsed_seconds = BatchEngine(latency), deque(requests), 0.0
    while waiting or engine:
        while waiting and len(engine) < concurrency:
            engine.submit(*waiting.popleft())
        seconds, finished = engine.run_steps(max_step_count=10**9)
        elapsed_seconds += seconds
        waiting.extendleft(
            (token_count, []) for dependent_token_counts in finished for token_count in dependent_token_counts
        )
    return elapsed_seconds


def main() -> None:
    pages: list[SimulatedRequest] = [(count_response_tokens("page", page), []) for page in range(PAGE_COUNT)]
    detections: list[SimulatedRequest] = [
        (
            count_response_tokens("detection", page),
            [count_response_tokens("crop", size) for size in compute_crop_sizes(page)],
        )
        for page in range(PAGE_COUNT)
    ]
    stages: list[list[SimulatedRequest]] = [
        pages,
        [(token_count, []) for token_count, _ in detections],
        [(token_count, []) for _, crops in detections for token_count in crops],
    ]
    interleaved = [request for pair in zip(pages, detections, strict=True) for request in pair]

    def compute_rates(latency: LatencyModel) -> list[float]:
        staged_seconds = sum(simulate_duration(latency, stage, concurrency=128) for stage in stages)
        return [
            PAGE_COUNT / seconds
            for seconds in (
                simulate_duration(latency, pages, concurrency=256),
                staged_seconds,
                simulate_duration(latency, interleaved, concurrency=128),
            )
        ]

    def compute_relative_errors(values: list[float]) -> list[float]:
        return [
            simulated / published - 1
            for simulated, published in zip(
                compute_rates(LatencyModel(*values)), PUBLISHED_PAGES_PER_SECOND.values(), strict=True
            )
        ]

    initial_values = [0.005, 0.00002]
    fitted = LatencyModel(
        *(
            float(f"{value:.3g}")
            for value in least_squares(compute_relative_errors, initial_values, bounds=(0, 1), x_scale=initial_values).x
        )
    )
    print(fitted)
    for (name, published), rate in zip(PUBLISHED_PAGES_PER_SECOND.items(), compute_rates(fitted), strict=True):
        print(f"{name}: {rate:.2f} pages/s, published {published}")


if __name__ == "__main__":
    main()
