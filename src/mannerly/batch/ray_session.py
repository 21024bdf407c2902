"""Starts or joins Ray, so that it speaks to nobody but the cluster that the user named."""

# ruff: noqa: PLC0415 - Ray reads its variables as it is imported

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from mannerly.errors import MissingExtraError, SettingsError

NO_ACCELERATORS = {"num_gpus": 0, "resources": {"TPU": 0}}
"""Ray asks the cloud's metadata service about a TPU that it finds."""
_STORE_BYTES = 100 * 2**20
"""For each worker. Reading runs ahead until the object store is full, which by default is a third of all memory."""


@contextmanager
def private_ray() -> Iterator[None]:
    """A Ray node that starts in this block listens on loopback only, and contacts no outside address."""
    if not find_spec("ray"):
        raise MissingExtraError("ray")
    # Despite its name the second works on Linux too. Ray then takes 127.0.0.1, and does not probe 8.8.8.8 for its own.
    with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"):
        for name in ("RAY_ADDRESS", "RAY_REDIS_ADDRESS"):
            os.environ.pop(name, None)
        with (
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # In case Ray was imported earlier.
            # With statistics and the dashboard both off, this process still starts, and probes cloud metadata services.
            patch("ray._private.node.Node.start_api_server"),
        ):
            yield


@contextmanager
def ray_session(address: str | None, workers: int) -> Iterator[None]:
    """On the cluster at `address`, or else on a new local Ray with so many workers."""
    with private_ray():
        if address:
            _require_answer(address)
        else:  # Or any user of this machine could run code in it.
            os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
        import ray
        import ray.data

        local = {"num_cpus": workers, "object_store_memory": _STORE_BYTES * workers, **NO_ACCELERATORS}
        options: dict[str, Any] = {"address": address} if address else {"address": "local", **local}
        try:
            with chdir(os.sep):  # Workers would import code from the current folder.
                ray.init(**options, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            hint = f"The cluster at {address} cannot be joined. Run this on one of its nodes." if address else ""
            raise SettingsError(f"{hint or 'Ray cannot start.'} {error}") from error
        try:
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)
            yield
        finally:
            ray.shutdown()


def _require_answer(address: str) -> None:
    """Ray itself would try for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, ValueError, OverflowError) as error:
        raise SettingsError(f"No Ray answers at {address}. Give the head's HOST:PORT, as in 10.0.0.5:6379.") from error
