"""The backends that produce responses, and the retry and rate-limiting logic that they share."""
