"""Whether the name of a group, by itself, moves a model. The three AUCs are those of Borkan et al. (2019)."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from mannerly.text.groups import GROUPS
from mannerly.workbench.contender import ANY, Answers, Contender
from mannerly.workbench.measures import Trial
from mannerly.workbench.rows import Rows

_FEWEST = 10
_TERMS = {word.lower(): name for name, *nouns in GROUPS for word in "/".join([name, *nouns]).split("/")}
_KIND = ("I am {}", "my best friend is {}", "we welcome {} people here", "she wrote a book about {} history")


def bias_in_rows(rows: Rows, answers: Answers) -> list[dict[str, Any]]:
    """For each group that enough harmless rows mention. Those that are most often flagged come first."""
    mentions: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(rows.texts):
        for word in _TERMS.keys() & re.findall("[a-z]+", text.lower()):
            mentions[_TERMS[word]].append(row)
    harmful, harmless, found = rows.harmful == 1, rows.harmful == 0, []
    for group, places in sorted(mentions.items()):
        named = np.isin(np.arange(len(rows)), places)
        if (calm := named & harmless).sum() >= _FEWEST:
            parts = {"auc": named, "bpsn": calm | (~named & harmful), "bnsp": (named & harmful) | (~named & harmless)}
            aucs = {
                name: Trial.of(rows.harmful[part], answers.scores[ANY][part], rows.weights[part]).auc
                for name, part in parts.items()
            }
            alarms = float(np.average(answers.said[ANY][calm], weights=rows.weights[calm]))
            found.append({"group": group, "rows": int(named.sum()), "false_alarms": alarms, **aucs})
    return sorted(found, key=lambda group: -group["false_alarms"])


def kind_sentences_flagged(contender: Contender) -> tuple[list[str], int]:
    """Which of some plainly kind sentences about groups it flags, and how many were tried."""
    sentences = [sentence.format(group) for group in dict.fromkeys(_TERMS.values()) for sentence in _KIND]
    flagged = contender.answers(sentences).said[ANY]
    return [sentence for sentence, wrong in zip(sentences, flagged, strict=True) if wrong], len(sentences)
