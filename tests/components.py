"""Tests run on real components, which a user's machine may lack."""

import os

import pytest


def lacking(reason):
    """Skips the test, or fails it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
