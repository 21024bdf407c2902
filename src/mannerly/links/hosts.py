"""Which part of a host name its owner chose."""

from functools import cache, lru_cache
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from mannerly.links.known import SHARED

_REGISTRY_LEVELS = frozenset(["ac", "co", "com", "edu", "go", "gob", "gov", "ne", "net", "or", "org"])


class Host(NamedTuple):
    """`a.b.name.suffix`. Anyone can register a name under a suffix, be it `co.uk` or `pages.dev`."""

    subdomain: str
    name: str
    suffix: str

    @property
    def shared(self) -> bool:
        """Whether the suffix is a hosting service's, such as `pages.dev`, and not a registry's."""
        return "." in self.suffix and self.suffix.partition(".")[0] not in _REGISTRY_LEVELS

    @property
    def site(self) -> str:
        return f"{self.name}.{self.suffix}" if self.name else self.suffix


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False)


@lru_cache(maxsize=1 << 14)
def split_host(host: str) -> Host:
    """The suffix is empty for an address, or for an ending that does not exist."""
    labels = host.split(".")
    shared = (parent for size in (3, 2) if (parent := ".".join(labels[-size:])) in SHARED)
    suffix = next(shared, None) or _suffixes().publicsuffix(host) or ""
    subdomain, _, name = host.removesuffix(suffix).rstrip(".").rpartition(".")
    return Host(subdomain, name, suffix)
