import asyncio
from threading import Event

import pytest

from mannerly import Moderator, Policy, TextTooLongError
from mannerly.errors import OverloadedError
from mannerly.queueing import CheckQueue


class Watched(Moderator):
    """Records its batches, and holds back any that has the word "wait" until it is released."""

    def __init__(self):
        super().__init__()
        self.batches, self.released = [], Event()

    def check_many(self, texts):
        self.batches.append(texts)
        if any("wait" in text for text in texts):
            assert self.released.wait(60)
        if "fail" in texts:
            raise RuntimeError("broken")
        return super().check_many(texts)


def run(scenario, **options):
    asyncio.run(scenario(CheckQueue(**options), Watched()))


def test_callers_share_batches_and_get_their_own_verdicts(moderator):
    async def scenario(queue, watched):
        texts, denying = (
            ["hello", "you are an idiot", "good night"],
            moderator.with_policy(Policy(deny_words=["hello"])),
        )
        checks = [queue.check(watched, text) for text in texts]
        *verdicts, denied, none = await asyncio.gather(
            *checks, queue.check(denying, "hello"), queue.check_many(watched, [])
        )
        assert (verdicts, denied.flagged, none) == (moderator.check_many(texts), True, [])
        assert watched.batches == [texts]

    run(scenario)


def test_a_long_text_does_not_hold_up_a_short_one():
    async def scenario(queue, watched):
        long = asyncio.create_task(queue.check(watched, "wait " * 300))
        await asyncio.sleep(0)
        assert not (await queue.check(watched, "hello")).flagged
        assert not long.done()
        watched.released.set()
        await long

    run(scenario)


def test_a_huge_batch_lets_others_pass(moderator):
    async def scenario(queue, watched):
        texts = [f"{number} thanks" if number % 7 else "you are an idiot" for number in range(3_000)]
        huge = asyncio.create_task(queue.check_many(watched, texts))
        await asyncio.sleep(0)
        await queue.check(watched, "hello " * 300)
        assert not huge.done()
        assert await huge == moderator.check_many(texts)

    run(scenario, capacity=50_000)


def test_overload_is_refused_and_room_comes_back():
    async def scenario(queue, watched):
        held = [asyncio.create_task(queue.check(watched, "wait" * 50)) for _ in range(4)]
        await asyncio.sleep(0)
        with pytest.raises(OverloadedError):
            await queue.check(watched, "hello")
        held.pop().cancel()
        watched.released.set()
        await asyncio.gather(*held)
        await asyncio.gather(*(queue.check(watched, "wait" * 50) for _ in range(4)))

    run(scenario, capacity=1_000)


def test_half_a_million_characters_may_wait():
    async def scenario(queue, watched):
        *within, beyond = held = [asyncio.create_task(queue.check(watched, "a" * 4_950)) for _ in range(101)]
        await asyncio.sleep(0)
        assert not any(check.done() for check in within)
        assert isinstance(beyond.exception(), OverloadedError)
        for check in held:
            check.cancel()

    run(scenario)


def test_a_failure_reaches_its_callers_and_no_later_ones():
    async def scenario(queue, watched):
        with pytest.raises(TextTooLongError):
            await queue.check(watched, "a" * 100_001)
        with pytest.raises(RuntimeError, match="broken"):
            await queue.check(watched, "fail")
        assert not (await queue.check(watched, "hello")).flagged

    run(scenario)
