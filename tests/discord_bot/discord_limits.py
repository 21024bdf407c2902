"""What Discord would refuse, and what could ping someone."""

import json
import re


def faults_in(method, path, body):
    if path.endswith("/commands"):
        yield from _commands(body)
    elif path.endswith("/bulk-delete"):
        if not 2 <= len(set(body["messages"])) == len(body["messages"]) <= 100:
            yield "a bulk deletion needs 2 to 100 different messages"
    elif path.endswith("/callback"):
        if body["type"] == 4:
            yield from _message(body["data"])
    elif method in ("POST", "PATCH") and re.search("/messages|/webhooks", path):
        yield from _message(body)


def _too_long(**texts):
    for name, (text, limit) in texts.items():
        if len((text or "").encode("utf-16-le", "surrogatepass")) > 2 * limit:
            yield f"{name} is over {limit} characters"


def _message(body):
    if body.get("allowed_mentions") != {"parse": []}:
        yield f"mentions are allowed: {body.get('allowed_mentions')}"
    if not (body.get("content") or body.get("embeds")):
        yield "the message is empty"
    if re.search("[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)):
        yield "a lone surrogate"
    yield from _too_long(content=(body.get("content"), 2000), nonce=(body.get("nonce"), 25))
    for embed in body.get("embeds", ()):
        fields = [field["value"] for field in embed.get("fields", ())]
        title, description = embed.get("title", ""), embed.get("description", "")
        yield from _too_long(title=(title, 256), description=(description, 4096))
        yield from _too_long(embed=("".join([title, description, *fields]), 5900))
        for value in fields:
            yield from _too_long(field=(value, 1024)) if value.strip() else ["an empty field"]
    rows = [row["components"] for row in body.get("components", ())]
    ids = [button["custom_id"] for row in rows for button in row]
    if len(rows) > 5 or any(not 1 <= len(row) <= 5 for row in rows) or len(set(ids)) < len(ids):
        yield "the buttons do not fit, or share an id"


def _commands(commands):
    for command in commands:
        yield from _too_long(name=(command["name"], 32), description=(command.get("description"), 100))
        yield from _commands(command.get("options", ()))
