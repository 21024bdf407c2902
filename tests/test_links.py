import json
import os
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mannerly import SettingsError
from mannerly.links.lists import DomainList, read_domain_list
from mannerly.links.parsing import find_links, parse_link


@pytest.mark.parametrize(
    ("text", "address", "claims"),
    [
        ("HTTPS://Example.COM/a", "example.com/a", ""),
        ("example.com", "example.com/", ""),
        ("[steamcommunity.com/gift](https://example.com/a)", "example.com/a", "steamcommunity.com"),
        ("[disc\u200bord.com](<https://example.com>)", "example.com/", "discord.com"),
        ("[click here](https://example.com)", "example.com/", ""),
        ("https://discord.com@example.com", "example.com/", "discord.com"),
        ("https://example.com\\@discord.com", "example.com/@discord.com", ""),
        (f"https://{'a,' * 200}@@@@@example.com", "example.com/", ""),
        ("https://dіscord.com", "xn--dscord-pvf.com/", ""),
        ("https://%64iscord.gg/%61bc", "discord.gg/abc", ""),
        ("discord.gg\\abc", "discord.gg/abc", ""),
        ("discord\n.gg/\nabc", "discord.gg/abc", ""),
        ("<ht\ntp\n> s:/\\%64iscord\n> .gg/abc>", "discord.gg/abc", ""),
    ],
)
def test_a_link_is_read_as_the_client_opens_it(text, address, claims):
    [link] = find_links(f"look, {text}. Nice")
    assert (link.address, link.claims, link.start, link.end) == (address, claims, 6, 6 + len(text))


@pytest.mark.parametrize(
    "text",
    ["main.py", "README.md and run.sh", "photo.png", "me@example.com", "console.info(x)", "user.name", "e.g. 3.14"],
)
def test_files_and_code_are_not_links(text):
    assert find_links(text) == []


@pytest.mark.parametrize("invitation", ["discord.gg/ ", "discord . gg / "])
@pytest.mark.parametrize("link", ["https://example.com/gift", "example.com/gift"])
def test_an_empty_invitation_does_not_swallow_the_next_link(invitation, link):
    assert find_links(invitation + link)[-1].address == "example.com/gift"


def test_a_full_link_in_a_label_cannot_hide_behind_an_honest_target():
    links = find_links("[https://example.com/gift](youtube.com) [https://example.org](https://example.org)")
    assert [link.address for link in links] == ["youtube.com/", "example.com/gift", "example.org/"]


def test_a_link_that_runs_into_a_label_does_not_overlap_the_next():
    assert len({(link.start, link.end) for link in find_links("http:[a](example.com)")}) == 1


def test_a_redirect_gives_its_target_too():
    links = find_links("https://steamcommunity.com/linkfilter/?url=https%3A%2F%2Fexample.com")
    assert [link.host for link in links] == ["steamcommunity.com", "example.com"]


@given(st.lists(st.sampled_from([*"[]()<>@\\/.%: \n\u200b\ud800\0é", "http://", "a.com", "xn--", "?u="]), max_size=25))
def test_any_text_parses_to_links_within_it(moderator, pieces):
    text = "".join(pieces) + " https://example.org"
    links = find_links(text)
    assert all(0 <= link.start < link.end <= len(text) for link in links)
    assert "example.org" in [link.host for link in links]
    assert 0 <= moderator.check(text).scores["scam"] <= 1


@pytest.mark.parametrize(
    ("entry", "address", "covered"),
    [
        ("example.com", "a.b.example.com/x", True),
        ("https://WWW.Example.com/", "example.com", True),
        ("example.com", "notexample.com", False),
        ("cloudfront.net", "d111.cloudfront.net", False),
        ("amazonaws.com", "bucket.s3.amazonaws.com", False),
        ("d111.cloudfront.net", "d111.cloudfront.net/a", True),
        ("bit.ly/abc", "bit.ly/abc", True),
        ("bit.ly/abc", "bit.ly/abcd", False),
        ("bit.ly/abc", "bit.ly/ABC/d", True),
        ("www.pages.dev", "www.pages.dev", True),
        ("www.pages.dev", "other.pages.dev", False),
        ("[2001:db8::1]", "[2001:db8:0::1]/a", True),
        (".example.com", "a.example.com", True),
        ("example.com/*", "example.com/a", True),
        ("youtube.com/watch?v=bad", "www.youtube.com/watch?t=5&v=bad", True),
        ("youtube.com/watch?v=bad", "www.youtube.com/watch?v=good", False),
        ("youtube.com/watch?v=bad", "www.youtube.com/watch", False),
        ("https://discord.com@example.com", "example.com", True),
        ("spammer@example.com", "example.com", False),
    ],
)
def test_what_a_list_entry_covers(entry, address, covered):
    assert bool(DomainList([entry]).match(parse_link(address))) == covered


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# bad sites\r\na.example\r\n\r\nb.example  # new\r\n",
        "0.0.0.0 a.example\n127.0.0.1\tb.example",
        "! Title\n||a.example^\n@@||honest.example^\n||b.example^",
        '["a.example", "b.example"]',
        json.dumps({"domains": ["a.example", "b.example"]}),
    ],
)
def test_list_formats(tmp_path, content):
    (tmp_path / "list").write_text(content, encoding="utf-8", newline="")
    assert read_domain_list(str(tmp_path / "list"), tmp_path) == ["a.example", "b.example"]


@pytest.mark.parametrize("entry", ["*.ru", ".zip", "spam", "spammer@example.com"])
def test_an_entry_that_names_no_site_is_reported(entry, caplog):
    DomainList([entry])
    assert entry in caplog.text


def test_a_list_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "list").write_text("a.example")
    assert read_domain_list("~/list", tmp_path) == ["a.example"]


def test_a_harmless_name_is_not_accused(moderator):
    assert [risk.reason for risk in moderator.link_risks("https://example.com")] == ["link goes to example.com"]


def test_deeply_nested_json_is_refused(tmp_path):
    (tmp_path / "list").write_text("[" * 100_000)
    with pytest.raises(SettingsError, match="array of strings"):
        read_domain_list(str(tmp_path / "list"), tmp_path)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\na.example", "broke off"), (b"hello\r\n", "BadStatusLine")],
)
def test_a_broken_download_is_not_taken_for_the_list(tmp_path, answer, cause):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(SettingsError, match=cause):
            read_domain_list(f"http://127.0.0.1:{server.server_port}", tmp_path)


def test_a_list_from_a_url_is_refreshed_and_outlives_a_failure(tmp_path):
    served, cache = tmp_path / "list.txt", tmp_path / "cache"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/list.txt"
        with pytest.raises(SettingsError, match="404"):
            read_domain_list(url, cache)
        for content, expected in [("a.example", "a.example"), ("b.example", "b.example"), ("<html>", "b.example")]:
            served.write_text(content)
            assert read_domain_list(url, cache) == [expected]
            os.utime(next(cache.iterdir()), (0, 0))
        server.shutdown()
