"""Prometheus metrics. No label holds anything that a caller wrote."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

REQUESTS = Counter("mannerly_requests", "Requests answered.", ["route", "status"])
SECONDS = Histogram(
    "mannerly_request_seconds", "Time to answer.", ["route"], buckets=(0.005, 0.025, 0.1, 0.25, 0.8, 3, 10)
)
TEXTS = Counter("mannerly_texts", "Texts checked.", ["action"])
SKIPPED = Counter("mannerly_skipped", "Perspective requests that went unmoderated.", ["cause"])


def exposition() -> bytes:
    """Of all workers, if there are several."""
    if SHARED_FOLDER not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
