"""Uses the installed wheel offline, through the command line."""

import importlib.util
import json
import sys
from pathlib import Path


def refuse_sockets(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise RuntimeError("Mannerly used the network")


def mannerly(*arguments):
    from mannerly.cli.app import app

    app(list(arguments), standalone_mode=False)


sys.addaudithook(refuse_sockets)
assert not importlib.util.find_spec("torch")
assert next(Path().glob("mannerly-*.whl")).stat().st_size < 95_000_000

mannerly("check", "you are an idiot 🖕")
Path("chat.txt").write_text("good morning\nyou are an idiot\nfree nitro at https://dlscord-gift.com\n")
mannerly("scan", "chat.txt", "-o", "chat.xlsx")
mannerly("scan", "chat.xlsx", "-o", "chat.parquet")
mannerly("scan", "chat.parquet", "-o", "chat.jsonl")
Path("rude.txt").write_text("The fucking printer is broken.")
mannerly("scan", "rude.txt", "--rewrite", "-o", "polite.jsonl")
assert json.loads(Path("polite.jsonl").read_text())["verdict"]["rewrite"] == "The printer is broken."
rows = map(json.loads, Path("chat.jsonl").read_text().splitlines())
assert [row["verdict"]["action"] != "allow" for row in rows] == [False, True, True]
print("The wheel works offline.")
