"""A quick word model of Jigsaw's labels. It finds the rows worth the encoder's time and estimates unknown labels."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from mannerly.labels import JIGSAW
from mannerly.text.groups import GROUP_WORDS

_CAUTION = 1.2
"""Taken off each logit: one word weighs far more in a short text than in Jigsaw's long comments."""


class Guide:
    def __init__(self, jigsaw: pl.DataFrame) -> None:
        self._words = TfidfVectorizer(min_df=2, sublinear_tf=True, strip_accents="unicode", dtype=np.float32)
        features = self._words.fit_transform(jigsaw["text"])
        self._models = {}
        for label in JIGSAW:
            known = jigsaw[label].is_not_null().to_numpy()
            self._models[label] = _regression().fit(features[known], jigsaw[label].drop_nulls().to_numpy())
        self.held_out_toxic: NDArray[np.float64] = expit(
            cross_val_predict(_regression(), features, jigsaw["toxic"].to_numpy(), cv=3, method="decision_function")
        )
        """Each Jigsaw row's score from a model that did not train on it."""
        self.word_weights = dict(zip(self._words.get_feature_names_out(), self._models["toxic"].coef_[0], strict=True))

    def estimate(self, texts: pl.Series) -> pl.DataFrame:
        # Jigsaw's models take the very name of a group for abuse.
        features = self._words.transform(texts.str.replace_all(rf"(?i)\b({'|'.join(GROUP_WORDS)})\b", "people"))
        return pl.DataFrame(
            {label: expit(model.decision_function(features) - _CAUTION) for label, model in self._models.items()}
        )


def _regression() -> LogisticRegression:
    return LogisticRegression(C=6, solver="liblinear", dual=True, random_state=0)
