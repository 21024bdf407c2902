"""Runs code or a command in a child process, under caps on memory and CPU time.

The caps are there to catch a blow-up, not to time anything, so set them at several times the need.
"""

import os
import resource
import subprocess
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context

import pytest


def call_capped(function, *arguments, megabytes=1000, cpu_seconds=60):
    """What a module-level function returns or raises in a new process. Past the memory cap, that is `MemoryError`."""
    with ProcessPoolExecutor(1, get_context("spawn"), _cap, (megabytes, cpu_seconds)) as child:
        try:
            return child.submit(function, *arguments).result()
        except BrokenProcessPool:
            pytest.fail(f"The child died under caps of {megabytes} MB and {cpu_seconds} s of CPU time.")


def run_capped(command, *, megabytes=1000, cpu_seconds=60, **options):
    """`subprocess.run`, with the output as text. Each process that the command starts has the caps to itself."""
    cap = partial(_cap, megabytes, cpu_seconds)
    return subprocess.run([*map(str, command)], capture_output=True, text=True, preexec_fn=cap, **options)


def _cap(megabytes, cpu_seconds):
    # Libraries reserve memory for a thread on each core, and a cap should mean the same on any machine.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds,) * 2)
