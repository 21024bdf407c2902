"""Whether a rewording still says what the author said."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from mannerly.rewriting.rudeness import SWEARING
from mannerly.rewriting.sentence import ENDING, KEPT, Sentence, changes
from mannerly.text.groups import GROUP_WORDS
from mannerly.verdict import Finding

_NEGATION = re.compile(
    r"no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|\w+n't"
    r"|(?:do|does|did|is|are|was|were|ai|ca|wo|could|would|should|has|have|had)nt"
)
_INTENSIFIER = re.compile(r"(?:mother)?fuckin[g']?|(?:god)?damn(?:ed)?|bloody|effing|freaking")
_NEEDS_MORE = re.compile(r"an?|the|my|your|their|our|is|are|was|were|am|be|and|but|or|of|such|very|as|\w+'(?:re|m|s)|,")
_FILLER = re.compile(
    rf"{_NEEDS_MORE.pattern}|{_NEGATION.pattern}|[^a-z]+|i|me|you|u|ur|ya|he|him|his|she|her|it|its|we|us|they|them"
    r"|this|that|these|those|what|to|in|on|at|up|off|out|for|with|like|so|just|all|some|do|go|get|give|have|being"
    r"|yourself|really|complete|total|absolute|little|piece|bunch|holy|sake|youre|im"
)
_MOST_LOST, _MOST_ADDED = 3, 4
_ALL_RUDE = 4
"""The most words in a sentence of nothing but rude ones."""


class Meaning:
    """What a rewording of a sentence must keep: all but the words that `findings` mark, and its swearing."""

    def __init__(self, sentence: Sentence, findings: Iterable[Finding], vocabulary: Container[str]) -> None:
        self._words, self._vocabulary = sentence.words, vocabulary
        marked = {at for finding in findings for at in range(finding.start, finding.end)}
        if len(self._words) > _ALL_RUDE and all(start in marked for start, _ in sentence.spans[:-1]):
            marked = set()  # The engine marks a whole sentence if no word of it stands out.
        groups = {*self._words}.intersection(GROUP_WORDS)  # The engine may mark one, but it is who the author means.
        self._rude = {
            word
            for word, (start, _) in zip(sentence.words, sentence.spans, strict=True)
            if (start in marked and word not in groups) or SWEARING.search(word)
        }
        self._point = [word for word in self._words if word not in self._rude and not _FILLER.fullmatch(word)]
        names = {word for at, word in enumerate(self._words) if at and any(map(str.isupper, sentence.typed(at)))}
        titled = len(names) > len(self._words) / 2  # In a headline or a shout, capitals mark no names.
        self._names = groups if titled else groups | names.intersection(self._point)

    @property
    def is_slight(self) -> bool:
        """Whether little but the rudeness is lost if the sentence goes."""
        return len(self._point) <= 2

    def least_of(self, words: Sequence[str]) -> list[str]:
        """A rewording without its changes to stops, nor those to the point that touch no rude word."""
        least = list(self._words)
        for first, last, new in reversed(changes(self._words, words)):
            old = self._words[first:last]
            repunctuated = old and new and all(map(ENDING.fullmatch, [*old, *new]))
            if not repunctuated and (self._rude.intersection(old) or not (set(old) & set(self._point))):
                least[first:last] = new
        return least

    def is_kept_by(self, words: Sequence[str]) -> bool:
        return self._keeps_the_point(words) and self._keeps_negation(words) and self._is_well_formed(words)

    def _keeps_the_point(self, words: Sequence[str]) -> bool:
        lost = {word for word in self._point if word not in words}
        added = [word for word in words if word not in self._words and not _FILLER.fullmatch(word)]
        stressed = {after for word, after in pairwise(self._words) if _INTENSIFIER.fullmatch(word)}
        return (
            self._verbatim(words) == self._verbatim(self._words)
            and not lost & self._names
            and not (added and lost & stressed)
            and len(lost) <= min(1 + len(self._point) // 4, _MOST_LOST)
            and len(added) <= _MOST_ADDED
            and all(word.partition("'")[0] in self._vocabulary for word in added)
        )

    @staticmethod
    def _verbatim(words: Sequence[str]) -> list[str]:
        return [word for word in words if word == KEPT or any(map(str.isdigit, word))]

    def _keeps_negation(self, words: Sequence[str]) -> bool:
        """None may go. One may come in only for a rude word that is a denial itself, as "not smart" for "stupid"."""
        idioms = sum(pair == ("no", "shit") for pair in pairwise(self._words))
        before, after = _negations(self._words), _negations(words)
        if after <= before:
            return after >= before - idioms
        replaced = (self._words[first:last] for first, last, new in changes(self._words, words) if _negations(new))
        denial = any(word in self._rude and not _INTENSIFIER.fullmatch(word) for old in replaced for word in old)
        return denial and after == before + 1

    def _is_well_formed(self, words: Sequence[str]) -> bool:
        """No new stutter, and no gap left where a word was needed, as in "he was a ."."""
        seams = Counter(pairwise([".", *words, "."])) - Counter(pairwise([".", *self._words, "."]))
        return not any(
            left == right != "."
            or (left == "." and right == ",")
            or (left in ("a", "an", "the") and right in ("a", "an", "the", "and", "of", "is", "who", "that"))
            or (_NEEDS_MORE.fullmatch(left) and right[0] in ".,!?")
            for left, right in seams
        )


def says_something(words: Iterable[str]) -> bool:
    return not all(map(_FILLER.fullmatch, words))


def _negations(words: Iterable[str]) -> int:
    return sum(bool(_NEGATION.fullmatch(word)) for word in words)
