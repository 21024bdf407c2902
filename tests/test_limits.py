import sys

import pytest
from limits import call_capped, run_capped


def test_the_caps_stop_a_blow_up():
    with pytest.raises(MemoryError):
        call_capped(bytearray, 300 * 2**20, megabytes=200)
    with pytest.raises(pytest.fail.Exception, match="died"):
        call_capped(sum, range(10**12), cpu_seconds=1)
    assert "MemoryError" in run_capped([sys.executable, "-c", "bytearray(300 * 2**20)"], megabytes=200).stderr
