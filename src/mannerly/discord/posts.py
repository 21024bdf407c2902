"""Everything that a member can put in front of others, read from Discord's JSON."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

Payload = dict[str, Any]

NAME, TITLE = "name", "title:"
"""A message's key is its id. A name's is `NAME`, and a thread title's is `TITLE` and the thread's id."""

# Other types are Discord's own notices, which can quote a title or a blocked message under its author's name.
_WRITTEN_TYPES = {0, 19, 20, 23}
_FRESH = timedelta(hours=1)
_PICTURE = re.compile(r"\.(png|jpe?g|jfif|webp|gif|bmp)$", re.IGNORECASE)
_COMPONENT_TEXT = ("content", "label", "url", "description", "placeholder")


class Part(NamedTuple):
    text: str
    kind: str
    own: bool = True
    """False for what the author may never have read, such as a link's preview."""


@dataclass(slots=True)
class Post:
    community: str
    place: str
    key: str
    author: str
    name: str
    parts: list[Part]
    roles: Sequence[str] = ()
    attachments: Sequence[str] = ()
    """The addresses of its pictures."""
    sender: str = "member"
    """Or `bot`, or `webhook`."""
    edited: bool = False
    seen_at: float = field(default_factory=time.monotonic)

    @property
    def typed(self) -> str:
        return "\n".join(part.text for part in self.parts if part.own)

    def as_name(self) -> "Post":
        return replace(self, key=NAME, parts=[Part(self.name, "name")], attachments=(), edited=False)


def read_message(message: Payload) -> Post | None:
    if not message.get("guild_id") or message.get("type", 0) not in _WRITTEN_TYPES:
        return None
    author, member = message["author"], message.get("member") or {}
    sender = "webhook" if message.get("webhook_id") else "bot" if author.get("bot") else "member"
    parts, attachments = [*_parts(message, sender == "member")], [*_pictures(message)]
    for snapshot in message.get("message_snapshots") or ():
        parts += (part._replace(kind=f"forwarded {part.kind}") for part in _parts(snapshot["message"], True))
        attachments += _pictures(snapshot["message"])
    return Post(
        str(message["guild_id"]),
        str(message["channel_id"]),
        str(message["id"]),
        str(author["id"]),
        member.get("nick") or author.get("global_name") or author.get("username") or "",
        [part for part in parts if part.text],
        member.get("roles") or (),
        attachments,
        sender,
    )


def read_update(message: Payload) -> Post | None:
    """Discord also sends updates for pins, for previews, and unprompted for messages that are years old."""
    edited = _fresh(message.get("edited_timestamp"))
    if not edited and not (
        _fresh(message.get("timestamp")) and (message.get("embeds") or message["author"].get("bot"))
    ):
        return None
    post = read_message(message)
    return post and replace(post, edited=edited)


def read_thread(thread: Payload) -> Post:
    place, title = str(thread["id"]), Part(thread["name"], "thread title")
    return Post(str(thread["guild_id"]), place, TITLE + place, str(thread["owner_id"]), "", [title])


def _fresh(timestamp: str | None) -> bool:
    return bool(timestamp and datetime.now(UTC) - datetime.fromisoformat(timestamp).astimezone(UTC) < _FRESH)


def _parts(message: Payload, by_member: bool) -> Iterator[Part]:
    """Each is judged alone, so that friendly text in one cannot dilute another."""
    content = message.get("content") or ""
    yield Part(content, "message")
    for embed in message.get("embeds") or ():
        preview = "://" in content and (by_member or embed.get("type", "rich") != "rich")
        yield from (Part(text, "link preview" if preview else "embed", not preview) for text in _embed_texts(embed))
    if poll := message.get("poll"):
        for media in (poll.get("question"), *(answer.get("poll_media") for answer in poll.get("answers", ()))):
            yield Part((media or {}).get("text") or "", "poll")
    yield from (Part(text, "message") for text in _component_texts(message.get("components") or ()))
    for attachment in message.get("attachments") or ():
        yield Part(attachment.get("description") or "", "picture description")
        yield Part(re.sub(r"[\W_]+", " ", attachment.get("filename", "").rsplit(".", 1)[0]), "file name", own=False)


def _embed_texts(embed: Payload) -> Iterator[str]:
    author = embed.get("author") or {}
    lines = [
        (embed.get("title"), embed.get("url")),
        (embed.get("description"),),
        (author.get("name"), author.get("url")),
        ((embed.get("footer") or {}).get("text"),),
        *((entry.get(side),) for entry in embed.get("fields") or () for side in ("name", "value")),
    ]
    return (" ".join(filter(None, line)) for line in lines)


def _component_texts(components: Sequence[Payload]) -> Iterator[str]:
    for component in components:
        yield " ".join(filter(None, map(component.get, _COMPONENT_TEXT)))
        for inner in ("components", "options", "items"):
            yield from _component_texts(component.get(inner) or ())
        if accessory := component.get("accessory"):
            yield from _component_texts([accessory])


def _pictures(message: Payload) -> Iterator[str]:
    for file in message.get("attachments") or ():
        if (file.get("content_type") or "").startswith("image/") or _PICTURE.search(file.get("filename", "")):
            yield file["url"]
