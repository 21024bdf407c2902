"""Trains the name model on phishing and harmless host names."""

import random
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col, when
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from mannerly.links.hosts import split_host
from mannerly.links.known import SHORTENERS, TRUSTED
from mannerly.links.lookalikes import likeness
from mannerly.links.parsing import find_links
from mannerly.models.names import BUCKETS, name_features
from mannerly.text.lexicon import Lexicon
from mannerly.training.corpora import load

_HALF_LIFE_DAYS = 300
_FALSE_ALARMS = 0.0015
"""The share of harmless names that score over one half."""


def train_names(data: Path, lexicon: Lexicon) -> tuple[NDArray[np.int8], dict[str, float]]:
    """The weights, and the scale and bias that go with them."""
    dev = load(data, "scam/domains", "dev")
    # Campaigns change, so the newest phishing names train too, and count most. Harmless ones set the bias.
    names = pl.concat([load(data, "scam/domains", "train"), dev.filter(malicious=1)])
    model = fit_names(weighted_names(data, names), lexicon)
    scale = np.abs(model.coef_).max() / 127
    weights = np.round(model.coef_[0] / scale).astype(np.int8)
    harmless = [name for name in dev.filter(malicious=0)["domain"] if split_host(name).site not in TRUSTED | SHORTENERS]
    logits = feature_matrix(harmless, lexicon) @ weights * scale
    return weights, {"scale": float(scale), "bias": -float(np.quantile(logits, 1 - _FALSE_ALARMS))}


def weighted_names(data: Path, names: pl.DataFrame) -> pl.DataFrame:
    seen = col("first_seen").str.to_date().fill_null(date(2020, 1, 1))
    recency = 0.5 ** ((seen.max() - seen).dt.total_days() / _HALF_LIFE_DAYS)
    weight = when(malicious=0).then(1.0).when(source="crypto_blocklist").then(0.06).otherwise(0.1 + 1.5 * recency)
    harmless = pl.DataFrame({"domain": [*_chat_hosts(data), *_honest_tenants(names)]})
    harmless = harmless.with_columns(malicious=0, weight=1.0).filter(~col("domain").is_in(names["domain"].implode()))
    return pl.concat([names.select("domain", "malicious", weight=weight), harmless], how="vertical_relaxed")


def fit_names(names: pl.DataFrame, lexicon: Lexicon) -> LogisticRegression:
    model = LogisticRegression(C=4, solver="liblinear", dual=True, max_iter=300, tol=0.01, random_state=0)
    return model.fit(feature_matrix(names["domain"].to_list(), lexicon), names["malicious"], names["weight"])


def feature_matrix(names: list[str], lexicon: Lexicon) -> csr_matrix:
    rows = [name_features(host, likeness(host), lexicon) for host in map(split_host, names)]
    values = np.fromiter((value for row in rows for value in row.values()), np.float32)
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    return csr_matrix((values, columns, np.cumsum([0, *map(len, rows)], dtype=np.int32)), shape=(len(rows), BUCKETS))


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
