"""A sentence as plain lower-case words, which a model can edit without touching anything else that was typed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from mannerly.links.parsing import find_links
from mannerly.text.reader import Reader
from mannerly.text.reading import Edit, Reading, Span

KEPT = "§"
"""Stands for what must stay as typed: a link, a mention, code, an emoji, a name that looks rude, or a word in
another script."""
LONGEST = 40

_PROTECTED = re.compile(
    r"""```.*?``` | `[^`\n]+`
      | <(?:[@\#][!&]?|a?:\w{1,32}:|t:)\d+(?::\w)?> | (?<!\w):\w{2,32}:(?!\w)
      | (?<![\w.+-])[\w.+-]++@[\w-]++\.[a-z][\w.-]*\w
      | (?<![\w*$@!])(?:@(?!ss|\$\$)|/?[ru]/)\w++(?:[.-]\w++)*+
      | (?<=\w\s)Dick\b | \bDick(?=\s[A-Z])
      | (?<!\S)(?:[:;=]-?[)(DPp/]+|<3+)(?!\S)
      | [§\u203c-\u2bff\U0001f000-\U0001faff][\u200d\ufe0f\u203c-\u2bff\U0001f000-\U0001faff]*+""",
    re.VERBOSE | re.DOTALL,
)
_SPLIT_CONTRACTION = re.compile(r"(?<=\w) '(?=(?:s|t|re|ve|ll|d|m)\b)")
WORD = re.compile(rf"\d+(?:[.,:]\d+)+|\w+(?:(?:'|{_SPLIT_CONTRACTION.pattern})\w+)*|[.!?]+(?: [.!?]+)*|\S")
_CLOSING = re.compile(r"[.!?]+|[,;:%)]")
ENDING = re.compile(r"[.!?]+")
_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "st", "vs", "e", "g", "i"])
_WRAPPING = "*_~|"


class Word(NamedTuple):
    text: str
    start: int
    end: int


def plain_words(text: str) -> list[str]:
    return [word.replace(" ", "") for word in WORD.findall(text.lower())]


def spelt_out(words: Sequence[str]) -> str:
    return "".join(word if _CLOSING.fullmatch(word) else f" {word}" for word in words).lstrip()


def typed_words(text: str, reader: Reader) -> list[Word]:
    """Disguises are resolved, so `f*ck` is one word that a model knows."""
    spans = [match.span() for match in _PROTECTED.finditer(text)] + [
        (link.start, link.end) for link in find_links(text)
    ]
    masked = Reading(text).edited((*span, f" {KEPT} ") for span in _apart(spans))
    read = reader.read(masked.text)
    words: list[Word] = []
    for match in WORD.finditer(read.text):
        word = match[0].lower().replace(" ", "")
        start, end = masked.typed_span(*read.typed_span(*match.span()))
        if words and start < words[-1].end:  # What was typed as one, such as "½", can only be edited as one.
            before = words.pop()
            word, start = (before.text + word)[:LONGEST], before.start
        words.append(Word(word if word.isascii() else KEPT, start, end))
    return words


def _apart(spans: list[Span]) -> Iterator[Span]:
    free = 0
    for start, end in sorted(spans):
        if end > free:
            yield max(start, free), end
            free = end


def sentences(text: str, reader: Reader) -> Iterator["Sentence"]:
    free = 0
    for words, following in pairwise([*_grouped(text, reader), [Word("", len(text), len(text))]]):
        yield (sentence := Sentence(text, words, (free, following[0].start)))
        free = sentence.end


def _grouped(text: str, reader: Reader) -> Iterator[list[Word]]:
    """A sentence longer than `LONGEST` words comes in parts, cut at commas where it has any."""
    words: list[Word] = []
    for word in typed_words(text, reader):
        if words and _ends(words, text[words[-1].end : word.start]) and not ENDING.fullmatch(word.text):
            yield words
            words = []
        if len(words) == LONGEST:
            cut = max((at + 1 for at, seen in enumerate(words) if seen.text in ",;:" and at > 5), default=LONGEST)
            yield words[:cut]
            words = words[cut:]
        words.append(word)
    if words:
        yield words


def _ends(words: list[Word], gap: str) -> bool:
    abbreviated = len(words) > 1 and words[-1].text == "." and words[-2].text in _ABBREVIATIONS
    stopped = ENDING.fullmatch(words[-1].text) and ".." not in words[-1].text and not abbreviated
    return "\n" in gap or bool(stopped and re.search(r"\s", gap))


class Sentence:
    def __init__(self, message: str, words: Sequence[Word], room: Span) -> None:
        self.start, self.end = _balanced(message, *_wrapped(message, words[0].start, words[-1].end, room), room)
        self.text = message[self.start : self.end]
        self.words = [word.text for word in words]
        self.spans = [(word.start - self.start, word.end - self.start) for word in words]

    def typed(self, at: int) -> str:
        return self.text[slice(*self.spans[at])]

    def reworded(self, words: Sequence[str]) -> str:
        """The typed sentence, changed only where `words` differ from its own, in the author's letter case.

        `words` must hold `KEPT` as often as the sentence does.
        """
        edits = [self._edit(first, last, new) for first, last, new in _changes_around_kept(self.words, words)]
        text = Reading(self.text).edited(edits).text
        if edits and KEPT not in words:
            text = _SPLIT_CONTRACTION.sub("'", text)
        opening = next((at for at, word in enumerate(self.words) if word[0].isalpha()), None)
        if opening is None or list(words[:opening]) != self.words[:opening] or not self.typed(opening)[0].isupper():
            return text
        first_word = next((word for word in words[opening:] if word[0].isalpha() or word == KEPT), KEPT)
        if first_word not in (KEPT, self.words[opening]):
            start = min(self.spans[opening][0], edits[0][0])
            return text[:start] + re.sub(r"^\W*[a-z]", lambda match: match[0].upper(), text[start:])
        return text

    def _edit(self, first: int, last: int, words: Sequence[str]) -> Edit:
        new = spelt_out(words)
        if self.text.isupper():
            new = new.upper()
        elif not self.text.islower():
            new = re.sub(r"\bi\b", "I", new)
        space = "" if not new or _CLOSING.match(new) else " "
        if first == last:
            return (self.spans[first - 1][1],) * 2 + (space + new,) if first else (0, 0, f"{new} ")
        start, end = self.spans[first][0], self.spans[last - 1][1]
        if not new:
            around = [(0, 0), *self.spans, (len(self.text), len(self.text))]
            start, end = _wrapped(self.text, start, end, (around[first][1], around[last + 1][0]))
        before, after = self.text[:start], self.text[end:]
        if not new and not re.search(r"[^\s(\[\"*_~|>]\s*$", before[-3:] if before[-1:].isspace() else ""):
            # Nothing stands before the gap, or it ends at a sign: the space after it goes, unless words would join.
            return start, end + (len(after) - len(after.lstrip(" "))) * (not before[-1:].isalnum()), ""
        if not space:
            start = len(before.rstrip(" "))
        elif before[-1:].isalnum():
            new = space + new
        return start, end, new + " " * after[:1].isalnum()


def changes(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, Sequence[str]]]:
    """Each stretch of `old` that differs, and what stands there in `new`."""
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(first, last, new[start:end]) for kind, first, last, start, end in opcodes if kind != "equal"]


def _changes_around_kept(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
    """A plain comparison might move a `KEPT`, and so lose what it stands for."""
    bounds = ([-1, *(at for at, word in enumerate(words) if word == KEPT), len(words)] for words in (old, new))
    for (left, right), (start, end) in zip(*map(pairwise, bounds), strict=True):
        for first, last, words in changes(old[left + 1 : right], new[start + 1 : end]):
            yield left + 1 + first, left + 1 + last, words


def _wrapped(text: str, start: int, end: int, room: Span) -> Span:
    """The span with the markdown that wraps just it."""
    while room[0] < start and end < room[1] and text[start - 1] == text[end] and text[end] in _WRAPPING:
        start, end = start - 1, end + 1
    return start, end


def _balanced(text: str, start: int, end: int, room: Span) -> Span:
    """The span with the markdown around its first or last words, whose other half is inside it."""
    before, inside, after = text[room[0] : start], text[start:end], text[end : room[1]]
    opening, closing = before[len(before.rstrip(_WRAPPING)) :], after[: len(after) - len(after.lstrip(_WRAPPING))]
    return start - len(opening) * (opening[::-1] in inside), end + len(closing) * (closing[::-1] in inside)
