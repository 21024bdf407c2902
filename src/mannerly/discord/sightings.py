"""A judged post, and what its server's mode makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mannerly.discord.posts import Post
from mannerly.discord.rules import Mode, Rules
from mannerly.labels import LABELS
from mannerly.picture_hashes import same_picture
from mannerly.store.likeness import gist, same_gist
from mannerly.store.store import Document
from mannerly.verdict import Action, Verdict

DISTINCTIVE = 40
"""A shorter text, such as a greeting or a caption, may well be repeated in good faith."""


@dataclass
class Sighting:
    post: Post
    rules: Rules
    text: str
    verdict: Verdict
    kinds: list[str]
    """Where in the post the trouble is."""
    pictures: list[str] = field(default_factory=list)
    reported: bool = False

    @cached_property
    def gist(self) -> str:
        return gist(self.text)

    @property
    def warns(self) -> bool:
        """Only a clear message is answered. An answer to a name or a title would draw eyes to it."""
        clear = self.verdict.action is Action.REMOVE and self.post.key.isdigit()
        return clear and self.rules.mode in (Mode.WARN, Mode.ENFORCE)

    @property
    def details(self) -> Document:
        """Only a message has `typed`: how much of the text is its own content, which comes first."""
        post = self.post
        details: Document = {"kinds": self.kinds, "sender": post.sender, "edited": post.edited}
        typed = len(post.parts[0].text) if post.parts and post.parts[0].kind == "message" else 0
        return details | {"typed": typed} if post.key.isdigit() else details

    def repeats(self, words: str, pictures: Sequence[str]) -> bool:
        """Whether this is a copy of a post with that gist and those pictures."""
        if any(same_picture(own, other) for own in self.pictures for other in pictures):
            return True
        return same_gist(self.gist, words) and (len(words) >= DISTINCTIVE or not (self.pictures or pictures))

    def add_picture(self, picture: str | None, verdict: Verdict) -> None:
        self.pictures += filter(None, [picture])
        if verdict.flagged:
            self.kinds = [*dict.fromkeys([*(self.kinds if self.verdict.flagged else ()), "picture"])]
        self.verdict = self.verdict.joined(verdict if verdict.flagged else replace(verdict, findings=()))


def judged(post: Post, rules: Rules, verdicts: Sequence[Verdict]) -> Sighting:
    """One text and one verdict from those of the parts, revised by the moderators' earlier decisions."""
    if len(verdicts) == 1 and post.parts[0].own:
        text, verdict = post.parts[0].text, verdicts[0]
    else:
        text, verdict = "", Verdict(Action.ALLOW, dict.fromkeys(LABELS, 0.0))
        for part, found in zip(post.parts, verdicts, strict=True):
            if part.own or found.flagged:
                text += "\n" * bool(text)
                at = len(text)
                findings = tuple(replace(one, start=one.start + at, end=one.end + at) for one in found.findings)
                verdict = verdict.joined(
                    replace(found, findings=findings, action=found.action if part.own else Action.REVIEW)
                )
                text += part.text
    kinds = [part.kind for part, found in zip(post.parts, verdicts, strict=True) if found.flagged]
    kinds = kinds or [part.kind for part in post.parts if part.own]
    return Sighting(post, rules, text, rules.memory.revise(text, verdict), [*dict.fromkeys(kinds)])
