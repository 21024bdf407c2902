"""Trains the word model of scams, and the weights that join it with the encoder's score and the worst link's."""

import random
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from polars import col, when
from sklearn.linear_model import LogisticRegression

from mannerly.detectors.links import LinkJudge
from mannerly.detectors.scams import evidence, message_features
from mannerly.links.parsing import find_links
from mannerly.models.hashed import Features, HashedModel
from mannerly.models.network import Floats, sigmoid
from mannerly.text.reader import Reader
from mannerly.training.corpora import load, scam_messages
from mannerly.training.hashed import fit_hashed

_CHAT_ROWS = 10_000
_LINKED = col("text").str.contains(r"https?://|www\.")
_HONEST_LINK_WEIGHT = 12
_USUAL_SITES = ["youtube.com", "github.com", "store.steampowered.com", "bit.ly"]


class ScamTrainer:
    def __init__(self, data: Path, reader: Reader, judge: LinkJudge) -> None:
        self._data, self._reader, self._judge = data, reader, judge
        self._rng = random.Random(0)
        hosts = load(data, "scam/domains", "dev")
        honest, phishing = (hosts.filter(malicious=side)["domain"].to_list() for side in (0, 1))
        honest += _USUAL_SITES * (len(honest) // 12)
        # Scammers hide behind shorteners and harmless-looking names as often as not.
        self._hosts = honest, phishing + self._rng.choices([*honest, *["bit.ly"] * 2000], k=len(phishing))

    def word_model(self, rows: pl.DataFrame, splits: tuple[str, ...]) -> HashedModel:
        """From the written and chat ones among `rows`, and the real messages of `splits`."""
        real = pl.concat(scam_messages(self._data, split) for split in splits)
        source = col("source")
        discord = when(source.str.starts_with("discord")).then(1 + 2 * col("scam"))
        weight = discord.when(source.is_in(["sms", "x_model_labelled"])).then(0.3).otherwise(1.0)
        written = rows.filter(col("corpus").str.contains("^written/(scam|honest|everyday|game)"))
        chat = rows.filter(col("corpus").is_in(["irc", "gitter", "goemotions"]))
        # Honest links are scarce in the scam corpora, and "open this link" is how people help each other.
        chat = pl.concat(part.sample(_CHAT_ROWS, seed=0) for part in (chat.filter(_LINKED), chat.filter(~_LINKED)))
        others = pl.concat([written.unique("text", maintain_order=True), chat]).select("text", "scam", weight=1.0)
        real = real.select("text", "scam", weight=weight / col("copies").sqrt())
        messages = pl.concat([real, others], how="vertical_relaxed")
        features = [features for features, _ in self._features(messages)]
        return fit_hashed(features, messages["scam"], messages["weight"], buckets=1 << 19, freedom=10)

    def weights(self, dev: pl.DataFrame, wording: Floats, word_model: HashedModel) -> dict[str, float]:
        """`word_model` must not have seen `dev`, whose chat counts as honest."""
        scam = when(col("corpus").str.starts_with("chat/")).then(0).otherwise("scam")
        dev = dev.with_columns(scam=scam, wording=sigmoid(wording)).drop_nulls("scam")
        rows = [
            evidence(score, word_model.logit(features), worst)
            for score, (features, worst) in zip(dev["wording"], self._features(dev), strict=True)
        ]
        weight = when(col("corpus").str.starts_with("chat/") & _LINKED).then(_HONEST_LINK_WEIGHT).otherwise(1)
        model = LogisticRegression(C=0.3, max_iter=1000)
        model.fit([list(row.values())[1:] for row in rows], dev["scam"] > 0, dev.select(weight).to_series())
        return dict(zip(rows[0], [float(model.intercept_[0]), *model.coef_[0].tolist()], strict=True))

    def _features(self, messages: pl.DataFrame) -> Iterator[tuple[Features, float]]:
        """Each message's features and its worst link's score. The written ones get likely hosts for their links."""
        for text, scam in messages.select("text", "scam").rows():
            linked = text.replace("example.com/invite", "discord.gg/abc")
            linked = linked.replace("example.com", self._rng.choice(self._hosts[bool(scam)]))
            links = [link for link in find_links(linked) if link.host]
            worst = max((self._judge.risk(link).score for link in links), default=0.0)
            yield message_features(linked, self._reader.read(linked).text, links), worst
