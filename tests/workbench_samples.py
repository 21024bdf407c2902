"""A tiny model-written corpus whose labels the bundled model knows nothing of."""

import csv
from itertools import product

OPENINGS = ["", "honestly", "well", "listen", "today", "I think", "guys", "so"]
PHRASES = {
    "spoiler": ["the captain dies in the finale", "the butler is the killer", "the ending reveals the twin"],
    "trade": ["selling my sword for gold", "buying a shield for coins", "cheap armour for sale"],
    "neither": ["the weather is lovely", "see you at lunch", "my cat sleeps all day"],
}
ENDINGS = ["", "friends", "again"]
ROWS = [
    (f"{opening} {phrase} {ending}".strip(), label)
    for label, phrases in PHRASES.items()
    for opening, phrase, ending in product(OPENINGS, phrases, ENDINGS)
]
SPOILER, TRADE, CALM = "wow the butler is the killer", "hey selling my sword for gold", "yes see you at lunch"


def write_csv(path, header=("text", "label"), rows=ROWS):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def train(folder, rows=ROWS, header=("text", "label"), **plan):
    from mannerly.settings import Settings
    from mannerly.workbench.plan import Plan
    from mannerly.workbench.run import train_model
    from mannerly.workbench.source import Source

    source = Source(write_csv(folder.with_suffix(".csv"), header, rows))
    train_model(source, Plan(**{"architectures": ["tfidf"], **plan}), folder, Settings())
    return folder
