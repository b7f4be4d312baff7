"""Rate limits of 60 requests a minute. Each takes the time, and returns the seconds to wait, or 0 to admit."""

from collections import deque


def create_token_bucket(size):
    full_at = 0.0

    def limit(now):
        nonlocal full_at
        if (wait_seconds := full_at - now - size + 1) > 0:
            return wait_seconds
        full_at = max(full_at, now) + 1
        return 0

    return limit


def create_window(get_expiry):
    """Return a limit under which a request at time `now` counts until `get_expiry(now)`."""
    expiry_times = deque(maxlen=60)

    def limit(now):
        if len(expiry_times) == 60 and expiry_times[0] > now:
            return expiry_times[0] - now
        expiry_times.append(get_expiry(now))
        return 0

    return limit


LIMITS = {
    "bucket of 1": lambda: create_token_bucket(1),
    "bucket of 10": lambda: create_token_bucket(10),
    "bucket of 60": lambda: create_token_bucket(60),
    "sliding window": lambda: create_window(lambda now: now + 60),
    "fixed window": lambda: create_window(lambda now: now // 60 * 60 + 60),
    "fixed window, half over": lambda: create_window(lambda now: (now + 30) // 60 * 60 + 30),
    "fixed window, nearly over": lambda: create_window(lambda now: (now + 55) // 60 * 60 + 5),
}


def compute_min_seconds(limit, request_count):
    """Return the earliest time at which `limit` admits the last of `request_count` requests."""
    now = 0.0
    for _ in range(request_count):
        while wait_seconds := limit(now):
            now += wait_seconds + 1e-9
    return now
