import pytest
from hypothesis import given
from hypothesis import strategies as st

from mannerly.models.model import bundled_model
from mannerly.text.reader import Reader
from mannerly.text.windows import WINDOW, windows

reader = Reader(bundled_model().lexicon)
pieces = st.sampled_from(
    ["idiot", "1d10t", " ", "*", "~~", "\u200b", "🖕", "🇫", "і", "a b c", "<@1>", "\u202e", "\ud800"]
)
awkward = st.lists(pieces | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize(
    "disguise",
    [
        "id\u200bio\u00adt",
        "іdіоt",
        "𝓲𝓭𝓲𝓸𝓽",
        "ｉｄｉｏｔ",
        "ɪᴅɪᴏᴛ",
        "ⓘⓓⓘⓞⓣ",
        "🅸🅳🅸🅾🆃",
        "🇮 🇩 🇮 🇴 🇹",
        "i̷d̸i̶o̵t",
        "1d10t",
        "id!ot",
        "idiiiiooot",
        "i d i o t",
        "i.d.i.o.t",
        "id*ot",
        "id~~io~~t",
        "i**dio**t",
        "id||io||t",
        "idoit",
    ],
)
def test_a_disguised_word_is_read_and_maps_back(disguise):
    typed = f"you {disguise}, really"
    reading = reader.read(typed)
    assert reading.text == "you idiot, really"
    assert typed[slice(*reading.typed_span(4, 9))] == disguise


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("**so** _very_ ||secret|| `code`", "so very secret code"),
        ("f**k this s**t", "fuck this shit"),
        ("y o u a r e a m o r o n", "you are a moron"),
        ("hi <@123> and @dickson, @everyone", "hi @user and @user, @everyone"),
        ("see https://example.com/some-page now", "see url now"),
        ("see Www.Example.com now", "see url now"),
        ("nice <:party_cat:123>", "nice party cat"),
        ("🖕🖕🖕", "middle finger"),
        ("🇸🇪", "Sweden"),
        ("you \x1b[1;31mmoron\x1b[0m", "you moron"),
        ("you \x0304,12moron\x03", "you moron"),
        ("\u202etoidi uoy", "you idiot"),
    ],
)
def test_markup_and_emoji_are_read_as_shown(typed, read):
    assert " ".join(reader.read(typed).text.split()) == read


@pytest.mark.parametrize(
    "text", ["room 455, ticket 8008", "a Galaxy A55", "md5 of the 1st file", "2 * 3 * 4", "сор и соска"]
)
def test_innocent_text_is_left_alone(text):
    assert reader.read(text).text == text


def test_words_hidden_for_one_community_stay_out_of_the_shared_lexicon():
    typed = "z0rblax zrblax z*rblax z o r b l a x"
    assert Reader(reader.lexicon.also_hiding(["Zorblax"])).read(typed).text.split() == ["zorblax"] * 4
    assert "zorblax" not in reader.read(typed).text


@given(awkward)
def test_every_character_maps_into_the_typed_text_in_order(typed):
    reading = reader.read(typed)
    reading.text.encode()
    spans = [reading.typed_span(at, at + 1) for at in range(len(reading.text))]
    assert all(0 <= start < end <= len(typed) for start, end in spans)
    assert spans == sorted(spans)


@given(st.integers(0, 1000))
def test_windows_hold_every_token(count):
    parts = windows([-1, *range(count), -2])
    assert {token for part in parts for token in part[1:-1]} == set(range(count))
    assert all(len(part) <= WINDOW + 2 and (part[0], part[-1]) == (-1, -2) for part in parts)
