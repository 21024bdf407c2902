"""Speed and memory, side by side in one run. Run it on an idle Linux machine."""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import typer
from peers import BareMiniLM, Detoxify, ProfanityCheck
from report import header, row, test_rows

from mannerly import Moderator

Check = Callable[[list[str]], object]
ROUNDS = 3
FIRST_VERDICTS = {
    "Mannerly": "from mannerly import Moderator; Moderator().check(TEXT)",
    "Detoxify": "from peers import Detoxify; Detoxify()([TEXT])",
    "alt-profanity-check": "from peers import ProfanityCheck; ProfanityCheck()([TEXT])",
}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def rate(check: Check, texts: list[str], budget: int) -> float:
    """Messages a second, on a random sample of about `budget` characters."""
    texts = texts[: budget * len(texts) // sum(map(len, texts))]
    return len(texts) / median(seconds(check, texts) for _ in range(ROUNDS))


def check_many(texts: list[str]) -> None:
    Moderator().check_many(texts)  # A new one each time, so that no cache is warm.


def first_verdict(code: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a new process."""
    program = (
        f"TEXT = 'you are an idiot'; {code}; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    runs = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-c", program], cwd=Path(__file__).parent, stderr=subprocess.DEVNULL
        )
        runs.append((time.perf_counter() - started, int(output) / 1024))
    return sorted(runs)[ROUNDS // 2]


def main(data: Path) -> None:
    """DATA holds the corpora."""
    irc = test_rows(data, "chat/irc")["text"]
    corpora = {
        "IRC": irc,
        "Game chat": test_rows(data, "toxicity/conda_dota2")["text"],
        "Reddit": test_rows(data, "chat/goemotions")["text"],
        "IRC lines with links": irc.filter(irc.str.contains("://")),
        "All abusive": test_rows(data, "toxicity/noisyhate")["text"],
        "Long posts": test_rows(data, "toxicity/openai_moderation")["text"].head(200),
    }
    distinct = {name: random.Random(0).sample(sorted(set(texts)), texts.n_unique()) for name, texts in corpora.items()}
    detoxify, bare, profanity = Detoxify(), BareMiniLM(), ProfanityCheck()
    check_many(["warm up"])

    header("Messages a second", "Mannerly", "Detoxify", "Bare int8 MiniLM-L6", "alt-profanity-check")
    for name, texts in distinct.items():
        ours = rate(check_many, texts, 10**6)
        peers = rate(detoxify, texts, 12_000), rate(bare, texts, 100_000), rate(profanity, texts, 10**6)
        row(name, f"{ours:,.0f}", *(f"{theirs:,.0f} ({ours / theirs:.3g}x)" for theirs in peers))

    header("One message", *FIRST_VERDICTS)
    moderator, lines = Moderator(), distinct["IRC"][:200]
    checks: list[Callable[[str], object]] = [
        moderator.check,
        lambda text: detoxify([text]),
        lambda text: profanity([text]),
    ]
    row("A chat line, median", *(f"{1000 * median(seconds(check, line) for line in lines):.2f} ms" for check in checks))
    starts = [first_verdict(code) for code in FIRST_VERDICTS.values()]
    row("Start to first verdict", *(f"{took:.2f} s" for took, _ in starts))
    row("Peak memory", *(f"{megabytes:,.0f} MB" for _, megabytes in starts))


if __name__ == "__main__":
    typer.run(main)
