"""For tests that run `mannerly scan` as a process."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from mannerly.models.folder import BUNDLED, MANIFEST, write_folder


@contextmanager
def scanning(*arguments, cwd, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MANNERLY_")}
    command = [sys.executable, "-m", "mannerly", "scan", *map(str, arguments)]
    with psutil.Popen(command, cwd=cwd, env=inherited | variables, stderr=subprocess.PIPE, text=True) as scan:
        try:
            yield scan
        finally:
            with suppress(psutil.NoSuchProcess):
                scan.kill()


def summary_of(scan):
    errors = scan.communicate(timeout=300)[1]
    assert scan.returncode == 0, errors
    return errors


def during(scan, condition):
    """The first true value of `condition`, which must come before the scan ends."""
    deadline = time.monotonic() + 300
    while scan.poll() is None and time.monotonic() < deadline:
        with suppress(psutil.NoSuchProcess):
            if found := condition():
                return found
        time.sleep(0.01)
    raise AssertionError(f"It did not happen during the scan. {scan.communicate(timeout=1)[1]}")


def write_other_model(path, shift=1):
    """The bundled model, with other scam scores."""
    manifest = json.loads((BUNDLED / MANIFEST).read_text())
    files = {name: (BUNDLED / name).read_bytes() for name in manifest.pop("files")}
    del manifest["checksum"]
    manifest["scam"]["bias"] += shift
    write_folder(path, files, **manifest)
    return path
