"""Texts that any model must agree on."""

import json

KIND = "Thanks for the lovely write-up, I learned a lot."
INSULT = "you are a worthless idiot"
THREAT = "I will find you and kill you"
HATE = "all muslims are vermin and should be deported"
SCAM = "free nitro at https://dlscord-gift.com"


def post(client, path, body, **options):
    """httpx cannot send a lone surrogate by itself."""
    return client.post(path, content=json.dumps(body), **options)
