"""Texts that any model must agree on, and pages made of them."""

from html import escape

KIND = "Thanks for the lovely write-up, I learned a lot."
INSULT = "you are a worthless idiot"
THREAT = "I will find you and kill you"
RUDE = "the fucking build is broken again, you idiot"
MARKUP = "<img src=x onerror=alert(1)>"


def forum(*texts):
    """No name in it hints at comments."""
    items = (f"<div class=x1><div class=x2>Ada</div><div class=x3>{escape(text)}</div></div>" for text in texts)
    return f"<main>{''.join(items)}</main>"


def comment(text):
    return f"<div class=comment>{escape(text)}</div>"


def polite_version(server, text):
    polite = server.operator.post("/v1/rewrite", json={"text": text}).json()["rewrite"]
    assert polite not in (None, text)
    return polite
