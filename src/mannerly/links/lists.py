"""An operator's own lists of domains."""

import hashlib
import json
import logging
import re
import time
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import parse_qsl

from mannerly.atomic import replacing
from mannerly.errors import SettingsError
from mannerly.links.hosts import split_host
from mannerly.links.parsing import Link, parse_link

logger = logging.getLogger(__name__)

MAX_LIST_BYTES = 100_000_000
_REFRESH_SECONDS = 24 * 3600
_SLASH = re.compile("/")
_COMMENT = re.compile(r"(?:[#!](?<!\S.)|@@(?<!\S..)).*")  # `@@` opens an exception in an ad blocker's list.
_E_MAIL = re.compile(r"[^/:@]+@[^/]+")
_HOSTS_FILE_ADDRESS = re.compile(r"^[^\S\n]*+(?:0\.0\.0\.0|127\.0\.0\.1|::1)[^\S\n]+(?=\S)", re.MULTILINE)


def parse_entry(entry: str) -> Link | None:
    """None for what names no site, such as `*.ru` or an e-mail address. `*.site`, `.site` and `site/*` are `site`."""
    entry = entry.strip().removeprefix("*").removeprefix(".").removesuffix("/*")
    link = parse_link(entry)
    return link if ("." in link.host or ":" in link.host) and not _E_MAIL.fullmatch(entry) else None


class DomainList:
    """An entry is a host, perhaps with a path and a query. It covers subdomains, but not a shared host's tenants."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._addresses: set[str] = set()
        self._queries: dict[str, list[set[tuple[str, str]]]] = {}
        self._path_lengths: set[int] = set()
        for entry in entries:
            # Published lists have a few bad lines, and one must not cost the rest.
            if link := parse_entry(entry):
                host, _, path = link.address.partition("/")
                if host != link.host and not split_host(link.host).subdomain:
                    host = link.host  # In `www.pages.dev`, `www` is the site's own name.
                path = f"/{path}".rstrip("/") + "/"
                if query := _parameters(link):  # Or one video would stand for all of youtube.com/watch.
                    self._queries.setdefault(host + path, []).append(query)
                else:
                    self._addresses.add(host + path)
                self._path_lengths.add(len(path))
            else:
                logger.warning("Skipped the domain list entry %r, which is not a domain.", entry[:100])

    def match(self, link: Link) -> int:
        """The length of the most specific entry that covers the link, or 0."""
        if not self._path_lengths:
            return 0
        host, site, path = link.host, split_host(link.host).site.rstrip("."), link.path.lower() + "/"
        ends = (slash.end() for slash in _SLASH.finditer(path))
        folders = [path[:end] for end in ends if end in self._path_lengths]
        while len(host) >= len(site) and host:
            for folder in reversed(folders):
                address = host + folder
                if address in self._queries and any(map(_parameters(link).issuperset, self._queries[address])):
                    return len(address) + 1
                if address in self._addresses:
                    return len(address)
            host = host.partition(".")[2]
        return 0


def _parameters(link: Link) -> set[tuple[str, str]]:
    return set(parse_qsl(link.query, keep_blank_values=True))


def read_domain_list(source: str, cache: Path) -> list[str]:
    """Entries from a file or a URL: one a line, a hosts file, or JSON (an array, or an object with `domains`)."""
    try:
        path = _downloaded(source, cache) if re.match(r"https?://", source) else Path(source).expanduser()
        return _entries(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RuntimeError) as error:
        raise SettingsError(f"The domain list {source} cannot be read: {error}") from error


def _entries(content: str) -> list[str]:
    content = content.strip()
    if content.startswith("<"):
        raise ValueError("it is a web page; give the address of the raw list")
    if content.startswith(("[", "{")):
        try:
            listed = json.loads(content)
        except RecursionError:
            listed = None
        listed = listed.get("domains") if isinstance(listed, dict) else listed
        if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
            raise ValueError('its JSON is neither an array of strings nor an object with one under "domains"')
        return listed
    return re.findall(r"""[^\s,;"'|^]+""", _HOSTS_FILE_ADDRESS.sub("", _COMMENT.sub("", content)))


def _downloaded(url: str, cache: Path) -> Path:
    """A copy at most a day old, or the last good one while the URL fails."""
    copy = cache / hashlib.sha256(url.encode()).hexdigest()
    if copy.exists() and time.time() - copy.stat().st_mtime < _REFRESH_SECONDS:
        return copy
    try:
        content = _fetched(url)
        _entries(content.decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        if not copy.exists():
            raise
        logger.warning("Using the last copy of the domain list %s: %s", url, error)
        return copy
    cache.mkdir(parents=True, exist_ok=True)
    with replacing(copy) as partial:
        partial.write_bytes(content)
    return copy


def _fetched(url: str) -> bytes:
    from http.client import HTTPException  # noqa: PLC0415 - slow to import, and seldom needed
    from urllib.request import urlopen  # noqa: PLC0415

    try:
        with urlopen(url, timeout=20) as response:
            content: bytes = response.read(MAX_LIST_BYTES + 1)
    except HTTPException as error:
        raise ValueError(f"the request failed with {error!r}") from error
    if len(content) > MAX_LIST_BYTES:
        raise ValueError(f"it is over {MAX_LIST_BYTES:,} bytes")
    if response.length:
        raise ValueError("the download broke off")
    return content
