"""Finds the links in a message. Every pattern is bounded or possessive, so the time is linear."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from ada_url import parse_url

from mannerly.links.hosts import split_host
from mannerly.links.known import NOT_SITES
from mannerly.text.reading import Reading

_REST = r"""(?:(?![,;]https?:)[^\s<>()\[\]|"`])*+"""
_USER = r"(?:(?:(?!https?:)[^\s/\\<>\[\]@?#])*+@)*+"
_HOST = r"""(?:\[[\da-f:.]*+\]?)?[^\s/\\?#<>()\[\]{}|"`',;!*]*+"""
_LINK = re.compile(
    # Discord opens a link in angle brackets even when line breaks and quote marks split it.
    r"<(?P<wrapped>(?:\s|(?<=\n)>){0,20}+h(?:[^<>]|(?<=\n)>){8,2000}+)>"
    rf"|(?P<full>https?:[/\\]*+{_USER}{_HOST}(?:[/\\?#]{_REST})?)"
    # An invitation with spaces in it, unless what would be its code starts another link.
    r"|(?<![\w.-])discord\s{0,3}\.\s{0,3}gg\s{0,3}[/\\](?:\s{1,3}(?![\w%-]++\.\w))?(?!https?:)[\w%-]++"
    # A bare name, unless it is part of an e-mail address, a path, a call or an assignment.
    r"|(?<![\w@/\\%$-])(?<![^.]\.)(?:[\w%-]{1,63}+\.(?=[\w%])){1,12}+[^\W\d][\w-]{1,23}+(?![@(=\[])"
    rf"(?:(?::\d{{2,5}})?[/\\]{_REST})?",
    re.IGNORECASE,
)
_HINT = re.compile(r"<[\s>]{0,20}+[hH]|:(?<=[pPsSſ]:)\S|\.(?:(?<=[\w%-]\.)[^\W\d][\w-]|\s{0,3}[gG]{2})")
"""Each link has one of these at its start or in its first word, and they are many times quicker to search for."""
_BREAKS = re.compile(r"[\r\n]+>*\s*|\t")
_SCHEME = re.compile(r"https?:", re.IGNORECASE)
_LABEL = re.compile(r"\[([^\[\]]{1,400})\]\(\s{0,9}\Z")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


class Link(NamedTuple):
    start: int
    end: int
    host: str
    """Lower-case ASCII, as a browser looks it up. Empty if the link is malformed."""
    path: str = ""
    claims: str = ""
    """The host that the link's label, or its `user@` part, shows instead."""
    disguised: bool = False
    """Whether its host is split or encoded, which only serves to get past filters."""
    query: str = ""

    @property
    def address(self) -> str:
        return self.host.removeprefix("www.") + self.path.lower()


def find_links(text: str) -> list[Link]:
    if not text.isascii() and _INVISIBLE.search(text):
        shown = Reading(text).edited((*match.span(), "") for match in _INVISIBLE.finditer(text))
        places = ((link, shown.typed_span(link.start, link.end)) for link in find_links(shown.text))
        return [link._replace(start=start, end=end) for link, (start, end) in places]
    if not _HINT.search(text):
        return []
    links: list[Link] = []
    for link in _written_links(text):
        labelled = []
        if label := _LABEL.search(text, max(link.start - 420, 0), link.start):
            while links and links[-1].end > label.start():
                labelled.append(links.pop())
            claims = (claim.host for claim in _written_links(label[1]))
            end = link.end + text.startswith(")", link.end)
            link = link._replace(start=label.start(), end=end, claims=next(claims, "") or link.claims)
        links.append(link)
        # A bare name in a label is only a claim, but a client that shows the markup as text opens a full link there.
        links += [
            inner._replace(start=link.start, end=link.end)
            for inner in reversed(labelled)
            if _SCHEME.search(text, inner.start, inner.end) and inner.address != link.address
        ]
        if link.query:  # A redirect page, such as Steam's link filter, takes the reader to the address in its query.
            targets = (value for _, value in parse_qsl(link.query) if _SCHEME.match(value))
            links += [_parsed(target, link.start, link.end) for target in targets]
    return links


def parse_link(address: str) -> Link:
    """One address, with or without a scheme."""
    return _parsed(address if _SCHEME.match(address) else f"http://{address}", 0, len(address))


def _written_links(text: str) -> Iterator[Link]:
    position = 0
    while match := _next_link(text, position):
        position = match.end()
        if match["wrapped"]:
            url = _BREAKS.sub("", match["wrapped"]).strip()
            if _SCHEME.match(url) and " " not in url:
                yield _parsed(url, *match.span(), typed=match[0])
            else:
                position = match.start() + 1
            continue
        url = match[0].rstrip(".,;:!?'*_~")
        span = match.start(), match.start() + len(url)
        if match["full"]:
            if _SCHEME.match(url) and url.partition(":")[2].strip("/\\"):
                yield _parsed(url, *span)
            continue
        link = _parsed("http://" + "".join(url.lstrip("_").split()), *span, typed=url)
        host = split_host(link.host)
        if (
            host.name
            and host.suffix
            and (link.path != "/" or url[:4].lower() == "www." or host.suffix not in NOT_SITES)
        ):
            yield link


def _next_link(text: str, position: int) -> re.Match[str] | None:
    if not (hint := _HINT.search(text, position)):
        return None
    # Up to three spaces may stand before the dot of an invitation.
    return _LINK.search(text, max(position, text.rfind(" ", position, max(hint.start() - 3, 0))))


def _parsed(url: str, start: int, end: int, typed: str = "") -> Link:
    """`typed` is how the link was written, if that differs from `url`."""
    try:
        parts = parse_url(url, attributes=("hostname", "pathname", "username", "search"))
    except ValueError:
        return Link(start, end, "")
    if len(parts["hostname"]) > 254:  # Too long for DNS.
        return Link(start, end, "")
    user = parts["username"] and re.split(r"[/\\]", unquote(parts["username"][:254]).lower())[0]
    claims = user if "." in user and split_host(user).suffix else ""
    host = parts["hostname"].rstrip(".")
    disguised = url.isascii() and host not in (typed or url).lower()
    return Link(start, end, host, unquote(parts["pathname"]), claims, disguised, parts["search"][1:])
