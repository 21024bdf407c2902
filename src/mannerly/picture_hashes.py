"""Perceptual hashes of pictures, which compare without the `images` extra."""

SIDE = 32
"""Screenshots of text all look alike at the usual 64 bits, so a hash has 1,024."""
_MOST_BITS_APART = 48


def same_picture(one: str, other: str) -> bool:
    return (int(one, 16) ^ int(other, 16)).bit_count() <= _MOST_BITS_APART
