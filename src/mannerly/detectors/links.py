"""How likely a link is to be a scam, judged from its address alone."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mannerly.links import known
from mannerly.links.hosts import split_host
from mannerly.links.lists import DomainList
from mannerly.links.lookalikes import forged_site, likeness
from mannerly.links.parsing import Link
from mannerly.models.hashed import HashedModel
from mannerly.models.names import name_features
from mannerly.models.network import probability
from mannerly.text.lexicon import Lexicon
from mannerly.verdict import Finding

NOTABLE = 0.1
"""A link under this score is no evidence."""
BLOCKED = "is on the block list"
_CERTAIN = 0.98
_NAME_ALONE = 0.89
"""The most that a name can score unless it imitates a brand: enough for a review, not for removal."""
_PROGRAM = re.compile(r"\.(exe|scr|bat|cmd|msi|apk|jar|vbs|rar|7z|zip)$", re.IGNORECASE)


class Risk(NamedTuple):
    score: float
    reason: str


class LinkJudge:
    def __init__(self, names: HashedModel, lexicon: Lexicon, allow: Iterable[str], block: Iterable[str]) -> None:
        self._names, self._lexicon = names, lexicon
        self._allow, self._block = DomainList(allow), DomainList(block)
        self._name_risk = lru_cache(maxsize=1 << 14)(self._judge_name)

    def findings(self, links: Iterable[Link]) -> list[Finding]:
        risks = ((link, self.risk(link)) for link in links)
        return [Finding("scam", round(risk.score, 6), link.start, link.end, risk.reason) for link, risk in risks]

    def risk(self, link: Link) -> Risk:
        allowed = self._allow.match(link)
        if self._block.match(link) > allowed:
            return Risk(1.0, f"link to {link.host} {BLOCKED}")
        if allowed:
            return Risk(0.0, f"link to {link.host} is on the allow list")
        address = link.address
        for trap, reason in known.TRAPS.items():
            if address.startswith(trap):
                return Risk(_CERTAIN, reason)
        risks = [self._name_risk(link.host)]
        if address.startswith(known.INVITES):
            risks.append(Risk(0.01, "link is an invitation to another chat"))
        if _PROGRAM.search(link.path):
            risks.append(Risk(0.05, "link downloads a program or an archive"))
        if link.disguised and split_host(link.host).suffix:
            risks.append(Risk(0.8, f"link to {link.host} is disguised to get past filters"))
        if link.claims:
            site, claimed = split_host(link.host).site, split_host(link.claims).site
            if claimed != site and site not in known.TRUSTED:
                score = _CERTAIN if claimed in known.BRAND_SITES else 0.4
                risks.append(Risk(score, f"link shows {claimed} but opens {link.host}"))
        return max(risks)

    def _judge_name(self, hostname: str) -> Risk:
        host = split_host(hostname)
        if host.site in known.TRUSTED:
            return Risk(0.0, f"link goes to {host.site}")
        if host.site in known.SHORTENERS:
            return Risk(0.15, f"link hides its target behind {host.site}")
        if not host.suffix:
            return Risk(0.05, f"link goes to {hostname}, which is not a public name")
        if forged := forged_site(host):
            return Risk(_CERTAIN, f"link imitates {forged}")
        near = likeness(host)
        score = probability(self._names.logit(name_features(host, near, self._lexicon)))
        if score < NOTABLE:
            return Risk(score, f"link goes to {host.site}")
        if near.imitates:
            return Risk(score, f"link imitates {near.site}")
        where = f", on the shared host {host.suffix}" if host.shared else ""
        return Risk(min(score, _NAME_ALONE), f"link is named like known scam sites{where}")
