"""Fuzzes the handling of text and links. It stops at the first input that breaks a property, and prints it.

pip install atheris
python fuzz/text.py {reading,links,words,lists,sentences} -max_total_time=60 -max_len=100
"""

import sys
import tempfile
import unicodedata
from itertools import pairwise
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mannerly"]):
    from mannerly.detectors.links import LinkJudge
    from mannerly.detectors.words import WordList
    from mannerly.errors import SettingsError
    from mannerly.links.hosts import split_host
    from mannerly.links.lists import DomainList, parse_entry, read_domain_list
    from mannerly.links.parsing import find_links, parse_link
    from mannerly.models.model import bundled_model
    from mannerly.rewriting.sentence import KEPT, LONGEST, sentences
    from mannerly.text.reader import Reader
    from mannerly.text.windows import WINDOW, surrounded_sentences, windows

# The fuzzer sees nothing inside a regular expression, so bytes that are not UTF-8 stand for what those look for.
PIECES = [
    *"\u200b\u200d\u00ad\ufe0f\u202e\u202c\u0301\u20e3\ud800\u3164\U000e0067\u00a0\u2028іоαßſİﬁ½ﷺ𝓲ⓘ🅾🇮🇩😀🖕👩🏽🏴§’…。／＠中ก€¡",
    *"idiot 1d10t f*ck iiii i.d.i.o.t you Dick n't 's ** __ ~~ || ``` <@12> <#3> <a:cat:4> :cat: @sam u/".split(),  # noqa: SIM905
    *"http:// https: www. WWW. .com .co.uk .pages.dev discord .gg/ steamcommunity.com a.co xn-- xn--dscord-pvf".split(),  # noqa: SIM905
    *"]( [a.co]( <h ttps:// ?u= &v=http%3A%2F%2F %2e %40 %ff :80 [::1] 127.0.0.1 *. /a/ ../ .exe".split(),  # noqa: SIM905
    *["\n> ", "\r\n", " a b c ", ". ", ", ", " ", " ", '["', '"]', '{"domains":', "0.0.0.0 "],
]
STRAY_BYTES = {0xDC80 + at: PIECES[at % len(PIECES)] for at in range(128)}
MODEL = bundled_model()
READER = Reader(MODEL.lexicon)
JUDGE = LinkJudge(MODEL.names, MODEL.lexicon, [], [])


def reading(typed):
    read = READER.read(typed)
    assert read == Reader(MODEL.lexicon).read(typed), "what was read before changes nothing"
    assert all(sign.isspace() or unicodedata.category(sign) not in ("Cc", "Cf", "Cs", "Mn") for sign in read.text)
    spans = [read.typed_span(at, at + 1) for at in range(len(read.text))]
    assert all(0 <= start < end <= len(typed) for start, end in spans)
    assert all(left[0] <= right[0] and left[1] <= right[1] for left, right in pairwise(spans))
    assert READER.read(with_invisibles(typed)).text == read.text

    longer = READER.read(f"{typed}\nyou 1d10t")
    assert longer.text.endswith("you idiot"), "nothing hides the next line"
    assert longer.typed_span(len(longer.text) - 5, len(longer.text)) == (len(typed) + 5, len(typed) + 10)

    assert are_apart([match.span() for match in surrounded_sentences(read.text)], read.text)
    tokens = range(sum(map(ord, typed)) % 700)
    parts = windows([-1, *tokens, -2])
    assert {token for part in parts for token in part[1:-1]} == set(tokens)
    assert max(map(len, parts)) <= WINDOW + 2


def links(typed):
    found = find_links(typed)
    assert are_apart(list(dict.fromkeys((link.start, link.end) for link in found)), typed)
    assert [link.address for link in find_links(with_invisibles(typed))] == [link.address for link in found]
    assert "example.org" in [link.host for link in find_links(f"{typed} https://example.org")], "nothing hides a link"
    for link in (link for link in found if link.host):
        assert link.host.isascii()
        assert link.host == link.host.lower()
        assert 0 <= JUDGE.risk(link).score <= 1
        if (host := split_host(link.host)).suffix:
            assert ".".join(filter(None, host)) == link.host
            assert parse_link(link.host).host == link.host
            if "." in link.host:  # A bare ending, such as `ru`, is no entry.
                assert DomainList([f"https://{link.host}"]).match(link), "a host can be blocked"
            assert bool(DomainList(["a.co"]).match(link)) == (host.site == "a.co")


def words(typed):
    entry, _, rest = typed.partition("\0")
    try:
        reader = Reader(MODEL.lexicon.also_hiding([entry]) if len(entry) % 64 == 9 else MODEL.lexicon)  # It is slow.
        listed = WordList([entry, "spoiler alert"], reader)
    except SettingsError:
        return
    assert list(listed.find(reader.read(entry).text)), "an entry matches itself"
    read = reader.read(f"{rest} {entry}\nso SP0ILER alert").text
    spans = list(listed.find(read))
    assert spans
    assert are_apart(spans, read)


def lists(typed):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "list")).write_bytes(typed.encode(errors="surrogatepass"))
        try:
            entries = read_domain_list(str(path), Path(folder))
        except SettingsError:
            return
    listed = DomainList(entries)
    for link in filter(None, map(parse_entry, entries)):
        if split_host(link.host).name and split_host(link.host).suffix:
            assert listed.match(link), "an entry covers itself"


def sentence_parts(typed):
    parts = list(sentences(typed, READER))
    assert are_apart([(part.start, part.end) for part in parts], typed)
    for part in parts:
        assert len(part.words) <= LONGEST
        assert part.reworded(part.words) == typed[part.start : part.end]
        for replacement in ([], ["bad"]):
            edited = [
                new
                for at, word in enumerate(part.words)
                for new in ([word] if word == KEPT or (at + len(typed)) % 3 else replacement)
            ]
            reworded = part.reworded(edited)
            assert all(part.typed(at) in reworded for at, word in enumerate(part.words) if word == KEPT)


def with_invisibles(text):
    return "".join(f"{sign}\u200b" if sign.isascii() and sign.isalpha() else sign for sign in text)


def are_apart(spans, text):
    bounds = [0, *(bound for span in spans for bound in span), len(text)]
    return bounds == sorted(bounds) and all(start < end for start, end in spans)


TARGETS = {"reading": reading, "links": links, "words": words, "lists": lists, "sentences": sentence_parts}


def try_input(data):
    typed = data.decode(errors="surrogateescape").translate(STRAY_BYTES)
    try:
        TARGETS[sys.argv[1]](typed)
    except Exception as error:
        error.add_note(f"The input was {typed!a}")
        raise


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], try_input)
    atheris.Fuzz()
