"""The names of everything that is scored."""

JIGSAW = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")
LABELS = (*JIGSAW, "abuse", "scam")
"""`abuse` is hostility aimed at a person or a group, which Jigsaw's `toxic` mixes with friendly swearing."""
HARMS = ("abuse", "threat", "identity_hate", "scam")
"""What every preset acts on."""
