"""Trains the name model on phishing and harmless host names."""

import random
from collections.abc import Iterable
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from polars import col, when

from mannerly.links.hosts import split_host
from mannerly.links.known import SHORTENERS, TRUSTED
from mannerly.links.lookalikes import likeness
from mannerly.links.parsing import find_links
from mannerly.models.hashed import Features, HashedModel
from mannerly.models.names import name_features
from mannerly.text.lexicon import Lexicon
from mannerly.training.corpora import load
from mannerly.training.hashed import fit_hashed

_HALF_LIFE_DAYS = 300
_FALSE_ALARMS = 0.0015
"""The share of harmless names that score over one half."""


def train_names(data: Path, lexicon: Lexicon) -> HashedModel:
    def features(names: Iterable[str]) -> list[Features]:
        return [name_features(host, likeness(host), lexicon) for host in map(split_host, names)]

    dev = load(data, "scam/domains", "dev")
    # Campaigns change, so the newest phishing names train too, and count most. Harmless ones set the bias.
    names = weighted_names(data, pl.concat([load(data, "scam/domains", "train"), dev.filter(malicious=1)]))
    model = fit_hashed(features(names["domain"]), names["malicious"], names["weight"], buckets=1 << 20, freedom=2)
    harmless = [name for name in dev.filter(malicious=0)["domain"] if split_host(name).site not in TRUSTED | SHORTENERS]
    model.bias -= float(np.quantile([*map(model.logit, features(harmless))], 1 - _FALSE_ALARMS))
    return model


def weighted_names(data: Path, names: pl.DataFrame) -> pl.DataFrame:
    seen = col("first_seen").str.to_date().fill_null(date(2020, 1, 1))
    recency = 0.5 ** ((seen.max() - seen).dt.total_days() / _HALF_LIFE_DAYS)
    weight = when(malicious=0).then(1.0).when(source="crypto_blocklist").then(0.06).otherwise(0.1 + 1.5 * recency)
    harmless = pl.DataFrame({"domain": [*_chat_hosts(data), *_honest_tenants(names)]})
    harmless = harmless.with_columns(malicious=0, weight=1.0).filter(~col("domain").is_in(names["domain"].implode()))
    return pl.concat([names.select("domain", "malicious", weight=weight), harmless], how="vertical_relaxed")


def _chat_hosts(data: Path) -> list[str]:
    """Small sites, and code that looks like a host, which lists of popular sites lack."""
    texts = pl.concat(load(data, f"chat/{name}", "train")["text"] for name in ("irc", "gitter"))
    return sorted({link.host for text in texts for link in find_links(text) if link.host})


def _honest_tenants(names: pl.DataFrame) -> list[str]:
    """The lists hold almost no honest site on a free host, so honest names are moved onto those hosts."""
    rng = random.Random(0)
    shared = [host.suffix for host in map(split_host, names.filter(malicious=1)["domain"]) if host.shared]
    honest = [split_host(name).name for name in names.filter(malicious=0)["domain"]]
    return [f"{rng.choice(honest)}.{suffix}" for suffix in rng.sample(shared, len(shared) // 4)]
