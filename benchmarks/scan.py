"""`mannerly scan` against `check_many`, in each format and on Ray, and as it grows. Run it on an idle Linux machine."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
import psutil
import typer
from report import header, row

from mannerly.models.network import cores

CHECK_MANY = (
    "import json, pathlib; from mannerly import Moderator; "
    "Moderator().check_many(json.loads(pathlib.Path('texts.json').read_text()))"
)
WRITERS = {"csv": pl.DataFrame.write_csv, "jsonl": pl.DataFrame.write_ndjson, "parquet": pl.DataFrame.write_parquet}


class Run(NamedTuple):
    seconds: float
    core_seconds: float
    megabytes: float


def measured(folder: Path, *arguments: str) -> Run:
    """A new Python from start to end, with all its children. Memory that they share is counted once."""
    started, cpu, peak = time.perf_counter(), {}, 0
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, stderr=subprocess.PIPE, text=True)
    while process.poll() is None:
        memory = 0
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                cpu[member.pid] = sum(member.cpu_times()[:2])
                memory += member.memory_full_info().pss
        peak = max(peak, memory)
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=0.5)
    if process.returncode:
        sys.exit(process.communicate()[1])
    return Run(time.perf_counter() - started, sum(cpu.values()), peak / 2**20)


def scan(folder: Path, table: pl.DataFrame, kind: str, *options: str) -> Run:
    WRITERS[kind](table, folder / f"chat.{kind}")
    return measured(folder, "-m", "mannerly", "scan", f"chat.{kind}", *(options or ("-o", f"out.{kind}")))


def speed_and_cost(folder: Path, chat: pl.DataFrame, price: float) -> None:
    (folder / "texts.json").write_text(json.dumps(chat["text"].to_list()))
    runs = {"`check_many`": (baseline := measured(folder, "-c", CHECK_MANY))}
    runs |= {f"`scan`, {kind}": scan(folder, chat, kind) for kind in WRITERS}
    runs["`scan --ray`"] = scan(folder, chat, "parquet", "--ray", "-o", "parts")
    header(f"{len(chat):,} lines", "Lines a second", "Against `check_many`", "CPU seconds", "Peak memory")
    for name, (seconds, core_seconds, megabytes) in runs.items():
        speed = f"{len(chat) / seconds:,.0f}", f"{baseline.seconds / seconds:.2f}x"
        row(name, *speed, f"{core_seconds:.0f}", f"{megabytes:,.0f} MB")

    header("Cost", "Messages", f"On {cores()} cores", "Core-hours", f"At ${price} each", "Parquet written")
    for name in ("`scan`, parquet", "`scan --ray`"):
        for count, times in (("A million", 1e6 / len(chat)), ("A billion", 1e9 / len(chat))):
            hours = runs[name].seconds * times / 3600
            took = f"{hours * 60:.1f} min" if hours < 1 else f"{hours:,.0f} h"
            cost = f"{hours * cores():,.2f}", f"${hours * cores() * price:,.2f}"
            row(name, count, took, *cost, f"{(folder / 'out.parquet').stat().st_size * times / 1e9:,.1f} GB")


def growth(folder: Path, name: str, table: pl.DataFrame, kind: str) -> None:
    small, large = scan(folder, table.head(len(table) // 10), kind), scan(folder, table, kind)
    seconds, memory = f"{small.seconds:.1f}; {large.seconds:.1f}", f"{small.megabytes:,.0f}; {large.megabytes:,.0f} MB"
    row(f"{name}, {kind}", f"{len(table) // 10:,}; {len(table):,}", seconds, memory)


def main(data: Path, rows: int = 25_000, dollars_a_core_hour: float = 0.05) -> None:
    """DATA holds the corpora. Speed is measured on three times ROWS, and growth from ROWS to ten times as many."""
    lines = pl.concat(pl.read_parquet(path, columns=["text"]) for path in sorted(data.glob("chat/*.parquet")))
    chat = lines.unique(maintain_order=True).sample(fraction=1, shuffle=True, seed=0).with_row_index("id")
    print(f"{cores()} cores; lines of {chat['text'].str.len_chars().mean():.0f} characters on average")
    # One text throughout costs nothing to judge, which leaves the reading and writing.
    carried = chat.head(12 * rows).with_columns(carried="text", text=pl.lit("good morning"))
    with tempfile.TemporaryDirectory() as name:
        speed_and_cost(folder := Path(name), chat.head(3 * rows), dollars_a_core_hour)
        header("Ten times the rows", "Rows", "Seconds", "Peak memory")
        growth(folder, "Chat", chat.head(10 * rows), "jsonl")
        for kind in WRITERS:
            growth(folder, "Reading and writing alone", carried, kind)


if __name__ == "__main__":
    typer.run(main)
