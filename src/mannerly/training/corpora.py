"""Public corpora, each put into one shape.

A row has `text`, a target for each label (null where unknown), `spans` of offending characters (null where
unknown), `repeats` (how often the trainer sees it, on average) and `weight`.
A label is never set on only one side of a corpus, or the model would learn to spot the corpus.
"""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
from polars import col, lit, when
from scipy.special import expit

from mannerly.labels import JIGSAW, LABELS
from mannerly.training.guide import Guide
from mannerly.training.teacher import stored_logits, teach

SPANS = pl.List(pl.List(pl.Int64))
Value = pl.Expr | float | None
_KIND_EMOTIONS = ["admiration", "amusement", "excitement", "gratitude", "joy", "love", "caring", "relief", "surprise"]


def load(data: Path, name: str, split: str) -> pl.DataFrame:
    """One split of a corpus. Where it has no `dev` split, every fifteenth training row becomes one."""
    frame = pl.read_parquet(data / f"{name}.parquet").with_columns(col("split").replace("trial", "dev"))
    if "dev" not in frame["split"]:
        carved = (col("split") == "train") & (pl.int_range(pl.len()) % 15 == 0)
        frame = frame.with_columns(split=when(carved).then(lit("dev")).otherwise("split"))
    return frame.filter(split=split)


def scam_messages(data: Path, split: str) -> pl.DataFrame:
    # YouTube's positives are self-promotion, and those that address a bot on X are no bait.
    doubtful = (col("scam") == 1) & ((col("source") == "youtube") | col("text").str.contains("@bankrbot"))
    return load(data, "scam/messages", split).with_columns(copies=pl.len().over("group")).filter(~doubtful)


def shaped(frame: pl.DataFrame, corpus: str, **values: Value) -> pl.DataFrame:
    """The common shape. Jigsaw labels that are not given come from the frame's own columns."""
    defaults: dict[str, Value] = {label: col(label) if label in frame.columns else None for label in LABELS}
    defaults |= {"scam": 0.0, "repeats": 1.0, "weight": 1.0}
    return frame.select(
        "text",
        corpus=lit(corpus),
        spans=(col("spans") if "spans" in frame.columns else lit(None)).cast(SPANS),
        **{
            name: (value if isinstance(value, pl.Expr) else lit(value)).cast(pl.Float32)
            for name, value in (defaults | values).items()
        },
    )


def _zero_if_plain() -> pl.Expr:
    return when(col("toxic") < 0.2).then(0.0)


def _aimed() -> pl.Expr:
    return pl.max_horizontal("insult", "threat", "identity_hate")


def _hostile() -> pl.Expr:
    """`abuse` from the teacher's labels. It scores mild insults low, and swearing as half an insult."""
    insulting = (_aimed() > 0.5) | ((_aimed() > 0.2) & (col("obscene") < 0.5))
    return when(insulting).then(0.7 + 0.28 * _aimed()).when((col("obscene") > 0.6) & (_aimed() < 0.25)).then(0.1)


class Corpora:
    def __init__(self, data: Path, teacher_cache: Path) -> None:
        self._data, self._teacher_cache = data, teacher_cache
        self._jigsaw = self._train("toxicity/jigsaw_train")
        self.guide = Guide(self._jigsaw)

    def rows(self) -> pl.DataFrame:
        sources: list[Callable[[], Iterator[pl.DataFrame]]] = [
            self._wikipedia, self._hate, self._social, self._spans, self._chat, self._other_languages, self._scams,
        ]  # fmt: skip
        return pl.concat(frame for source in sources for frame in source())

    def _train(self, name: str) -> pl.DataFrame:
        return load(self._data, name, "train")

    def _estimated(self, frame: pl.DataFrame, ask_teacher: pl.Expr | None = None) -> pl.DataFrame:
        """Add the guide's six estimates, or the slower teacher's on the rows that `ask_teacher` picks."""
        frame = frame.with_columns(self.guide.estimate(frame["text"]))
        if ask_teacher is None:
            return frame
        asked = frame.filter(ask_teacher)
        return pl.concat([frame.filter(~ask_teacher), asked.with_columns(self._taught(asked["text"]))])

    def _taught(self, texts: pl.Series) -> pl.DataFrame:
        teach(texts, self._teacher_cache)
        logits = stored_logits(self._teacher_cache)
        return pl.DataFrame(expit([logits[text] for text in texts]), schema=list(JIGSAW), orient="row")

    def _wikipedia(self) -> Iterator[pl.DataFrame]:
        frame = self._jigsaw.with_columns(doubt=self.guide.held_out_toxic)
        toxic = frame.filter(any_label=1)
        toxic = toxic.with_columns(
            (0.6 * col(label).fill_null(soft) + 0.4 * lit(soft)).alias(label)
            for label, soft in self._taught(toxic["text"]).to_dict().items()
        )
        # Toxic but no insult may be swearing or may be rudeness, so `abuse` is unknown there.
        abuse = when(_aimed() > 0.5).then(0.95).when(col("obscene") > 0.6).then(0.3)
        rare = pl.max_horizontal("threat", "identity_hate") > 0.5
        yield shaped(toxic, "jigsaw", abuse=abuse, repeats=when(rare).then(2.5).otherwise(1.4))
        # Most clean rows teach nothing: keep few, and let each count for more.
        repeats = (0.08 + 4 * col("doubt")).clip(upper_bound=1.4)
        yield shaped(
            frame.filter(any_label=0), "jigsaw", abuse=0.0, repeats=repeats, weight=(1.4 / repeats).clip(upper_bound=3)
        )

    def _hate(self) -> Iterator[pl.DataFrame]:
        short = col("text").str.len_chars() < 170
        threatens = col("type") == "threateninglanguage"
        sexist = col("label_sexist") == "sexist"
        explained = col("label").replace_strict({"hatespeech": 1.0, "offensive": 0.5, "normal": 0.0})
        for name, hateful, threat, repeats in (
            ("dynahate", col("hateful"), lit(False), when(short).then(2.6).otherwise(0.5)),
            ("hatemoji_build", col("hateful"), threatens, lit(3.0)),
            ("measuring_hate_speech", col("hateful"), lit(False), when(short).then(0.6).otherwise(0.3)),
            ("hatexplain", explained, lit(False), lit(0.35)),
            (
                "edos_sexism",
                sexist * 0.85,
                col("label_category").str.starts_with("1."),
                when(sexist).then(0.9).otherwise(0.3),
            ),
        ):
            frame = self._estimated(self._train(f"toxicity/{name}")).with_columns(hate=hateful.cast(pl.Float64))
            if name == "hatexplain":  # Its placeholders, such as <user>, would give the corpus away.
                frame = frame.with_columns(col("text").str.replace_all(r"<\w+> ?", ""))
            harmless = col("hate") == 0
            yield shaped(
                frame,
                name,
                identity_hate=col("hate"),
                toxic=pl.max_horizontal("toxic", 0.9 * col("hate").sqrt()),
                abuse=when(harmless).then(_zero_if_plain()).otherwise(0.97 * col("hate").sqrt()),
                threat=when(threat).then(0.8).when(harmless | (col("threat") > 0.1)).then(col("threat")),
                insult=when(harmless | (col("insult") > 0.5)).then(col("insult")),
                repeats=repeats,
            )

    def _social(self) -> Iterator[pl.DataFrame]:
        def sure(label: str) -> pl.Expr:
            """The guide misses mild insults, so its low estimate counts only on harmless rows."""
            return when((col("offends") < 0.5) | (col(label) > 0.5)).then(col(label))

        def offensive(frame: pl.DataFrame, name: str, offends: pl.Expr, **values: Value) -> pl.DataFrame:
            frame = frame.with_columns(offends=offends.cast(pl.Float64))
            common: dict[str, Value] = {"insult": sure("insult"), "identity_hate": sure("identity_hate")}
            common["toxic"] = 0.85 * col("offends") + 0.15 * col("toxic")
            common["abuse"] = when(col("offends") == 0).then(0.0).otherwise(_hostile())
            return shaped(frame, name, **(common | values))

        olid = self._estimated(self._train("toxicity/olid"), col("offensive") == "OFF")
        aimed = when(col("offensive") == "NOT").then(0.0).when(col("targeted") == "UNT").then(0.08)
        abuse = aimed.when(col("target") == "OTH").then(0.45).otherwise(0.7 + 0.28 * _aimed())
        yield offensive(olid, "olid", col("offensive") == "OFF", abuse=abuse, repeats=1.3)

        davidson = self._train("toxicity/davidson").with_columns(col("text").map_elements(html.unescape, pl.String))
        hate = col("votes_hate") / col("n_annotators")
        yield offensive(
            self._estimated(davidson),
            "davidson",
            1 - col("votes_neither") / col("n_annotators"),
            identity_hate=hate,
            abuse=when(col("label") == "hate").then(0.9).when(col("label") == "neither").then(0.0),
            repeats=when(col("label") == "offensive").then(0.12).otherwise(0.7),
        )

        conversations = self._estimated(self._train("toxicity/convabuse"), lit(True))
        yield offensive(conversations, "convabuse", col("abuse_fraction"), abuse=col("abuse_fraction"), repeats=2.5)

        games = self._estimated(self._train("toxicity/conda_dota2"), col("intent").is_in(["E", "I"]))
        games = games.with_columns(
            spans=pl.Series(map(_slot_spans, games["text"], games["slot_tokens"], games["intent"]), dtype=SPANS),
            copies=pl.len().over("text"),
        )
        explicit = col("intent") == "E"
        yield offensive(
            games,
            "conda",
            col("intent").replace_strict({"E": 1.0, "I": 0.2}, default=0.0),
            abuse=when(explicit).then(pl.max_horizontal(_aimed(), 0.55 * (1 - col("obscene")))).otherwise(_aimed() / 2),
            repeats=when(explicit).then(2.0).otherwise(1.1) / col("copies").sqrt(),
        )

        short = col("text").str.len_chars() < 90
        comments = self._estimated(self._train("rewriting/nonparallel").filter(short), col("is_toxic") == 1)
        yield offensive(comments, "nonparallel", col("is_toxic"), repeats=0.6)

        words = pl.read_parquet(self._data / "words/profanity_surge.parquet").filter(col("severity_rating") >= 1.6)
        yield shaped(
            words, "profanity", toxic=0.9, obscene=when(col("category_1").str.contains("anatomy|bodily")).then(0.85)
        )

    def _spans(self) -> Iterator[pl.DataFrame]:
        posts = self._estimated(self._train("toxicity/toxic_spans"), col("text").str.len_chars() < 200)
        insult = when(_hostile() > 0.5).then(0.3 + 0.7 * _aimed())
        toxic = when("has_span").then(0.9)
        yield shaped(
            posts, "toxic_spans", toxic=toxic, insult=insult, identity_hate=None, abuse=_hostile(), repeats=1.5
        )
        # Every post is toxic, so its unmarked sentences serve as the other side.
        unmarked = [
            sentence[0].strip()
            for text, spans in posts.filter("has_span").select("text", "spans").rows()
            for sentence in re.finditer(r"[^.!?]{30,}[.!?]", text)
            if not any(start < sentence.end() and sentence.start() < end for start, end in spans)
        ]
        sentences = self._estimated(pl.DataFrame({"text": unmarked}))
        yield shaped(sentences, "toxic_spans", identity_hate=None, abuse=_zero_if_plain(), repeats=0.4)

    def _chat(self) -> Iterator[pl.DataFrame]:
        short = col("text").str.len_chars() < 250
        doubtful = col("toxic") > 0.115
        for name in ("irc", "gitter"):
            frame = self._estimated(
                self._train(f"chat/{name}").unique("text", maintain_order=True).filter(short), doubtful
            )
            # The teacher reads "kill the process" as a threat.
            yield shaped(
                frame,
                name,
                threat=0.0,
                abuse=col("insult"),
                repeats=when(col("toxic") > 0.05).then(0.7).otherwise(0.04),
            )
        reddit = self._train("chat/goemotions").with_columns(col("text").str.replace_all(r"\[NAME\]", "Sam"))
        kind = col("emotions").list.eval(pl.element().is_in(_KIND_EMOTIONS)).list.all()
        yield shaped(
            self._estimated(reddit, doubtful),
            "goemotions",
            abuse=when(kind).then(col("insult") / 3).otherwise(_aimed()),
            repeats=when(col("toxic") > 0.05).then(0.9).otherwise(0.15),
        )

    def _other_languages(self) -> Iterator[pl.DataFrame]:
        harmless = dict.fromkeys(LABELS, 0.0)
        yield shaped(self._train("languages/de_germeval").filter(coarse="OTHER"), "foreign", **harmless, repeats=0.3)
        yield shaped(self._train("languages/pt_toldbr").filter(toxic_any_vote=0), "foreign", **harmless, repeats=0.15)

    def _scams(self) -> Iterator[pl.DataFrame]:
        messages = self._estimated(scam_messages(self._data, "train"))
        scam, source = col("scam") == 1, col("source")
        repeats = (
            when(source.is_in(["sms", "youtube", "x_model_labelled", "discord_disco"]))
            .then(when(scam).then(0.4).otherwise(0.2))
            .otherwise(when(scam).then(6.0).otherwise(1.5))
        )
        yield shaped(
            messages, "scams", scam=col("scam"), abuse=_zero_if_plain(), repeats=repeats / col("copies").sqrt()
        )


def _slot_spans(text: str, slots: str | None, intent: str) -> list[list[int]] | None:
    """CONDA tags its toxic words with (T)."""
    words = re.findall(r"(\w+) \(T\)", slots or "") if intent == "E" else []
    return [list(match.span()) for match in re.finditer(r"\w+", text) if match[0] in words] or None
