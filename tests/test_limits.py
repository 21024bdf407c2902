"""Each stated limit, just under and just over, and awkward text of the greatest length, under caps."""

import io
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import pairwise

import pytest
from limits import call_capped, run_capped

from mannerly import Moderator, SettingsError, TextTooLongError, picture_hash
from mannerly.links.lists import read_domain_list
from mannerly.models.model import bundled_model
from mannerly.rewriting.sentence import KEPT, sentences
from mannerly.text.reader import Reader

LONGEST = 100_000


def filled(unit, ending=""):
    return (unit * LONGEST)[: LONGEST - len(ending)] + ending


def test_the_caps_stop_a_blow_up():
    with pytest.raises(MemoryError):
        call_capped(bytearray, 300 * 2**20, megabytes=200)
    with pytest.raises(pytest.fail.Exception, match="died"):
        call_capped(sum, range(10**12), cpu_seconds=1)
    assert "MemoryError" in run_capped([sys.executable, "-c", "bytearray(300 * 2**20)"], megabytes=200).stderr


def longest_texts():
    moderator = Moderator()
    calm, rude = filled("see you all tomorrow".ljust(500)), filled("a\u0301\u0316", " you worthless idiot")
    assert moderator.rewrite(calm) == calm
    assert [verdict.flagged for verdict in moderator.check_many([calm, rude])] == [False, True]
    for call in (moderator.check, moderator.rewrite, moderator.link_risks, lambda text: moderator.check_many([text])):
        with pytest.raises(TextTooLongError, match="100,001"):
            call(calm + " ")


def awkward_texts():
    moderator, reader = Moderator(), Reader(bundled_model().lexicon)
    for unit in [*"@€.*_`<[\u202e", "@.", "a b ", "**a", "<@1", "<h\n>", "😀😁", "a.", "http:a,", "[a](b.co)"]:
        text = filled(unit, "\nyou 1d10t https://example.org")
        assert reader.read(text).text.endswith("you idiot url")
        assert moderator.link_risks(text)[-1].end == LONGEST


def rewrites_and_warnings():
    moderator, calm, threat = Moderator(), "The meeting is at noon.", " I will find you and kill you."
    assert moderator.rewrite(calm + threat * 40) == calm
    assert moderator.rewrite(calm + threat * 41) is None
    verdict = moderator.check(threat)
    assert all(len(moderator.warning("Sam" * times, threat, verdict)) <= 150 for times in (1, 10, 30, 50, 30_000))


def awkward_rewrites():
    moderator, reader = Moderator(), Reader(bundled_model().lexicon)
    for text in ("damn " + "." * 800, "damn " + "**a" * 30):
        assert "damn" not in (moderator.rewrite(text) or "")
    for text in (filled("*"), "γ" + "*" * 39 + "s", "½ " * 50):
        assert all(one.end <= other.start for one, other in pairwise(sentences(text, reader)))
    assert [sentence.words for sentence in sentences("add ½ a cup", reader)] == [["add", KEPT, "a", "cup"]]


@pytest.mark.parametrize("trial", [longest_texts, awkward_texts, rewrites_and_warnings, awkward_rewrites])
def test_text(trial):
    call_capped(trial)


def test_a_list_from_a_url_may_have_100_megabytes(tmp_path):
    served = tmp_path / "list.txt"
    served.write_bytes(b"a.example #".ljust(100_000_000))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/list.txt"
        assert call_capped(read_domain_list, url, tmp_path / "cache") == ["a.example"]
        next((tmp_path / "cache").iterdir()).unlink()
        served.write_bytes(bytes(100_000_001))
        with pytest.raises(SettingsError, match="100,000,000 bytes"):
            call_capped(read_domain_list, url, tmp_path / "cache")
        server.shutdown()
    served.unlink()


def blank(width, height):
    from PIL import Image

    Image.new("1", (width, height)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def pictures():
    dot = blank(1, 1)
    assert picture_hash(blank(10_000, 5000))
    under = [dot.ljust(25_000_000), blank(65_535, 1), blank(1, 65_535), *[dot] * 7]
    assert Moderator().check("", under).notes == ()
    over = [dot.ljust(25_000_001), blank(10_000, 5001), blank(65_536, 1), blank(50_000_000, 1), *[dot] * 7]
    causes = ["25,000,000 bytes", "50,000,000 pixels", "65,535 pixels", "65,535 pixels", "10 pictures"]
    assert all(cause in note for cause, note in zip(causes, Moderator().check("", over).notes, strict=True))


@pytest.mark.extra("images")
def test_pictures():
    call_capped(pictures, megabytes=1500)
