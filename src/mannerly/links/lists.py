"""An operator's own lists of domains."""

import hashlib
import json
import logging
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mannerly.atomic import replacing
from mannerly.errors import SettingsError
from mannerly.links.hosts import split_host
from mannerly.links.parsing import Link, parse_link

logger = logging.getLogger(__name__)

MAX_LIST_BYTES = 100_000_000
_REFRESH_SECONDS = 24 * 3600
_COMMENT = re.compile(r"(?:^|\s)[#!].*")
_HOSTS_FILE_ADDRESS = re.compile(r"^(?:0\.0\.0\.0|127\.0\.0\.1|::1)\s+")


class DomainList:
    """An entry is a host, with or without a path. It covers subdomains, but not the other tenants of a shared host."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            # Published lists have a few bad lines, and one must not cost the rest.
            if (link := parse_link(entry.strip().removeprefix("*."))).host:
                host, _, path = link.address.partition("/")
                self._paths[host].append(f"/{path}".rstrip("/") + "/")
            else:
                logger.warning("Skipped the domain list entry %r, which is not a domain.", entry[:100])

    def match(self, link: Link) -> int:
        """The length of the most specific entry that covers the link, or 0."""
        host, site, path = link.host, split_host(link.host).site, link.path.lower() + "/"
        while len(host) >= len(site) and host:
            if lengths := [len(listed) for listed in self._paths.get(host, ()) if path.startswith(listed)]:
                return len(host) + max(lengths)
            host = host.partition(".")[2]
        return 0


def read_domain_list(source: str, cache: Path) -> list[str]:
    """Entries from a file or a URL: one a line, a hosts file, or JSON (an array, or an object with `domains`)."""
    try:
        path = _downloaded(source, cache) if re.match(r"https?://", source) else Path(source)
        return _entries(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"The domain list {source} cannot be read: {error}") from error


def _entries(content: str) -> list[str]:
    content = content.strip()
    if content.startswith("<"):
        raise ValueError("it is a web page; give the address of the raw list")
    if content.startswith(("[", "{")):
        listed = json.loads(content)
        listed = listed.get("domains") if isinstance(listed, dict) else listed
        if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
            raise ValueError('its JSON is neither an array of strings nor an object with one under "domains"')
        return listed
    lines = (_HOSTS_FILE_ADDRESS.sub("", _COMMENT.sub("", line).strip()) for line in content.splitlines())
    return [entry for line in lines for entry in re.findall(r"""[^\s,;"'|^]+""", line)]


def _downloaded(url: str, cache: Path) -> Path:
    """A copy at most a day old, or the last good one while the URL fails."""
    from urllib.request import urlopen  # noqa: PLC0415 - slow to import, and seldom needed

    copy = cache / hashlib.sha256(url.encode()).hexdigest()
    if copy.exists() and time.time() - copy.stat().st_mtime < _REFRESH_SECONDS:
        return copy
    try:
        with urlopen(url, timeout=20) as response:
            content = response.read(MAX_LIST_BYTES + 1)
        if len(content) > MAX_LIST_BYTES:
            raise ValueError(f"it is over {MAX_LIST_BYTES:,} bytes")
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
