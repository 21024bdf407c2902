"""How a case looks to moderators."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

import discord
from discord import ButtonStyle
from discord.ui import Button, View
from discord.utils import format_dt

from mannerly.discord.casefile import CaseFile, Fate
from mannerly.discord.quoting import clipped, quoted
from mannerly.store import Case, Status
from mannerly.verdict import Action, Verdict

SHORT, LONG = 600, 4_000
_FIELD = 900
_LABELS = {"identity_hate": "hate", "deny_word": "banned word", "severe_toxic": "aggression", "other": "report"}
_STATES = {Status.CONFIRMED: "confirmed", Status.NOT_ABUSE: "not abuse", Status.ERASED: "erased"}
_UNWARNED = {
    "limited": "No public warning, because there have been many just now.",
    "refused": "Could not post a warning: check my permissions in that channel.",
    "withdrawn": "The warning was taken back.",
    "late": "No public warning.",
}
_STYLES = {
    "confirm": ButtonStyle.primary,
    "clear": ButtonStyle.success,
    "kick": ButtonStyle.danger,
    "ban": ButtonStyle.danger,
}


def buttons(rows: Iterable[Iterable[tuple[str, str, object]]]) -> View:
    """Each is a label, a verb and a number. A button's id says all, so no view is kept and restarts do not matter."""
    view = View(timeout=None)
    for row, members in enumerate(rows):
        for label, verb, number in members:
            style = _STYLES.get(verb, ButtonStyle.secondary)
            view.add_item(Button(label=label, custom_id=f"mannerly:{verb}:{number}", style=style, row=row))
    view.stop()
    return view


def label_name(label: str) -> str:
    return _LABELS.get(label, label)


def headline(case: Case) -> str:
    sureness = "clear" if case.verdict.action is Action.REMOVE else "needs review"
    return f"Case {case.id or '(not stored yet)'}: {label_name(case.label)}, {_STATES.get(case.status, sureness)}"


def excerpt(case: Case, limit: int) -> str:
    if case.text is None:
        return "*The text was erased.*"
    first_mark = min((finding.start for finding in case.verdict.findings if finding.end), default=0)
    return quoted(case.text, limit, first_mark if limit < LONG else 0) or "*No text.*"


def reasons(text: str, verdict: Verdict) -> str:
    lines = []
    for finding in sorted(verdict.findings, key=lambda finding: -finding.score):
        words = f"**{quoted(text[finding.start : finding.end], 70)}**: " if finding.end else ""
        lines.append(f"{words}{quoted(finding.reason, 120)} ({finding.score:.0%})")
    lines = [*dict.fromkeys(lines)][:4] + [quoted(note, 100) for note in verdict.notes[:2]]
    return clipped("\n".join(lines), _FIELD)


def case_embed(file: CaseFile, limit: int = SHORT) -> discord.Embed:
    case = file.case
    colour = discord.Colour.red() if file.clear else discord.Colour.orange()
    colour = colour if case.status is Status.OPEN else discord.Colour.light_grey()
    embed = discord.Embed(
        title=headline(case), description=excerpt(case, limit), colour=colour, timestamp=case.created_at
    )
    if not case.erased:
        sender = case.details.get("sender", "member")
        mention = f"<@{case.author}> " * (sender != "webhook")
        embed.add_field(name=sender.capitalize(), value=mention + quoted(case.author_name or "", 100) or "Unnamed")
        embed.add_field(name="Where", value=_where(file))
        why = ["A member reported it."] * ("reported" in file.progress) + [reasons(case.text or "", case.verdict)]
        embed.add_field(name="Why", value="\n".join(why).strip() or "It passed a threshold.", inline=False)
    return embed.add_field(name="What was done", value="\n".join(_done(file)), inline=False)


def case_buttons(file: CaseFile, limit: int = SHORT) -> View:
    case, fates = file.case, {copy.fate for copy in file.copies}
    has_member = case.author and case.details.get("sender") != "webhook" and not file.overturned
    offers = [
        [
            ("Confirm", "confirm", case.status is not Status.CONFIRMED),
            ("Confirm and delete", "delete", fates & {Fate.KEPT, Fate.REFUSED}),
            ("Not abuse", "clear", not file.overturned),
            ("Repost", "repost", can_repost(file)),
            ("Erase personal data", "erase", not case.erased),
        ],
        [
            ("Timeout", "timeout", has_member),
            ("Kick", "kick", has_member),
            ("Ban", "ban", has_member),
            ("Full text", "show", limit < LONG and excerpt(case, limit) != excerpt(case, LONG)),
        ],
    ]
    return buttons([(label, verb, case.id) for label, verb, offered in row if offered and case.id] for row in offers)


def can_repost(file: CaseFile) -> bool:
    deleted = any(copy.fate is Fate.REMOVED and copy.key.isdigit() for copy in file.copies)
    return bool(file.overturned and deleted and file.case.text and not file.progress.get("reposted"))


def _where(file: CaseFile) -> str:
    case, links = file.case, []
    for place, key, _ in file.copies[:5]:
        jump = f" ([jump](https://discord.com/channels/{case.community}/{place}/{key}))" * key.isdigit()
        links.append(f"<#{place}>{jump}")
    more = f" and {len(file.copies) - 5} more" * (len(file.copies) > 5)
    kinds = ", ".join([*case.details.get("kinds", ()), *["edited"] * case.details.get("edited", False)])
    return f"{kinds.capitalize() or 'Message'} in {', '.join(links)}{more}"


def _removals(file: CaseFile) -> Iterator[str]:
    fates, total = Counter(copy.fate for copy in file.copies), len(file.copies)
    share = f" {{}} of {total} copies" if total > 1 else ""
    if fates[Fate.REMOVED]:
        yield f"Removed{share.format(fates[Fate.REMOVED])}."
    if fates[Fate.REFUSED]:
        yield f"Could not remove{share.format(fates[Fate.REFUSED]) or ' it'}: check my permissions."
    if file.doomed:
        yield "Removing…"
    elif not (fates[Fate.REMOVED] or fates[Fate.REFUSED]):
        yield "Left in place." if total <= 1 else f"All {total} copies were left in place."


def _done(file: CaseFile) -> Iterator[str]:
    case, progress = file.case, file.progress
    yield from _removals(file)
    yield from dict.fromkeys(
        _UNWARNED.get(warned, "Warned in the channel.") for warned in file.by_place("warned:").values()
    )
    if "strike" in progress:
        yield f"Strike {progress['strike']}." if not file.overturned else "The strike was lifted."
    if progress.get("timeout_refused"):
        yield "Could not change the timeout: I need the permission, and a role above the member's."
    elif until := progress.get("timed_out"):
        yield f"Timed out until {format_dt(datetime.fromisoformat(until))}."
    elif "timed_out" in progress:
        yield "The timeout was lifted."
    yield from (
        f"{deed.capitalize()} by <@{progress[deed]}>."
        for deed in ("kicked", "banned", "reposted")
        if progress.get(deed)
    )
    if case.decided_at:
        by = case.decided_by or "a moderator"
        yield f"Decided by {f'<@{by}>' if by.isdigit() else quoted(by, 60)}."
    if file.appeal_waits:
        yield "**The member appeals.**"
