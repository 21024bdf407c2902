"""The tables in known.toml."""

import tomllib
from importlib.resources import files

_TABLES = tomllib.loads((files("mannerly.links") / "known.toml").read_text("utf-8"))

BRANDS: dict[str, list[str]] = {brand: sites.split() for brand, sites in _TABLES["brands"].items()}
BRAND_SITES = frozenset(site for sites in BRANDS.values() for site in sites)
TRUSTED = BRAND_SITES.union(_TABLES["trusted"].split())
SHORTENERS = frozenset(_TABLES["shorteners"].split())
SHARED = frozenset(_TABLES["shared"].split())
INVITES = tuple(_TABLES["invites"].split())
NOT_SITES = frozenset(_TABLES["not_sites"].split())
TRAPS: dict[str, str] = _TABLES["traps"]
LURES: dict[str, list[str]] = {theme: words.split() for theme, words in _TABLES["lures"].items()}
