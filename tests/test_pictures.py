import io
import json
import sys

import pytest

from mannerly import Moderator, Policy, picture_hash
from mannerly.picture_hashes import same_picture

pytestmark = pytest.mark.extra("images")

SCAM = "Free Discord Nitro for everyone!\nClaim your gift now at\nhttps://dlscord-nitro.com/gift"
HONEST = "Minutes of the garden club\nWe meet again on Friday\nPlease bring your own gloves"


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def screenshot(text):
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (640, 200), "#313338")
    ImageDraw.Draw(image).multiline_text((20, 30), text, "white", ImageFont.load_default(28), spacing=14)
    return image


def test_the_command_explains_a_scam_screenshot(cli, tmp_path):
    screenshot(SCAM).save(tmp_path / "shot.jpg", quality=50)
    verdict = json.loads(cli("check", "--image", "shot.jpg", "--json")[1])
    assert verdict["action"] == "remove"
    assert "link imitates discord.com (picture 1)" in [finding["reason"] for finding in verdict["findings"]]


def test_an_honest_screenshot_passes(moderator):
    verdict = moderator.check("from yesterday", [saved(screenshot(HONEST))])
    assert (verdict.action, verdict.notes) == ("allow", ())


def test_a_qr_code_is_judged_as_a_link(moderator):
    import zxingcpp
    from PIL import Image

    code = zxingcpp.create_barcode("https://discord.com/ra/abcdef", zxingcpp.BarcodeFormat.QRCode)
    verdict = moderator.check("", [saved(Image.fromarray(code.to_image(scale=6)))])
    assert verdict.action == "remove"
    assert "logs someone else in" in verdict.findings[0].reason


def test_a_confirmed_picture_is_known_after_rescaling_and_its_neighbour_is_not():
    moderator = Moderator(Policy(scam_pictures=[picture_hash(saved(screenshot(HONEST)))]))
    copy = saved(screenshot(HONEST).resize((400, 125)), "JPEG", quality=40)
    assert [finding.reason for finding in moderator.check("", [copy]).findings] == [
        "matches a confirmed scam (picture 1)"
    ]
    other = screenshot("Minutes of the chess club\nWe play again on Monday\nPlease bring your own boards")
    assert not moderator.check("", [saved(other)]).flagged


def test_bad_pictures_are_noted_and_the_text_is_judged(moderator, tmp_path):
    from PIL import Image

    cut, huge = saved(screenshot(SCAM))[:2000], saved(Image.new("1", (8000, 8000)))
    thin = [saved(Image.new("RGB", size)) for size in ((1, 1), (20000, 2))]
    verdict = moderator.check("you idiot", [b"junk", cut, huge, bytes(25_000_001), tmp_path / "gone.png", *thin * 3])
    assert verdict.flagged
    causes = ["not a PNG", "truncated", "pixels", "bytes", "No such file", "10 pictures"]
    assert all(cause in note for cause, note in zip(causes, verdict.notes, strict=True))


def test_a_thin_strip_is_read(moderator):
    from PIL import Image

    assert moderator.check("", [saved(Image.new("RGB", (12, 4000)))]).notes == ()
    assert moderator.check("", [saved(screenshot(SCAM).crop((0, 112, 640, 148)))]).flagged


def test_writing_on_a_clear_ground_is_read(moderator):
    from PIL import Image

    writing = screenshot(SCAM).convert("L").point(lambda value: 255 * (value > 128))
    assert moderator.check("", [saved(Image.merge("LA", [Image.new("L", writing.size), writing]))]).flagged


def test_a_picture_is_turned_upright_even_if_its_other_metadata_is_damaged():
    from PIL import Image

    exif = Image.Exif()
    exif.update({274: 6, 271: "maker"})  # Its orientation and its maker.
    whole = saved(screenshot(HONEST).rotate(90, expand=True), "JPEG", exif=exif)
    damaged = whole.replace(b"\x01\x0f\x00\x02", b"\x01\x00\x00\x02")  # The maker becomes its width.
    assert damaged != whole
    assert same_picture(picture_hash(damaged), picture_hash(saved(screenshot(HONEST))))


def test_a_missing_extra_gives_the_install_command(moderator, monkeypatch):
    monkeypatch.delitem(sys.modules, "mannerly.detectors.pictures", raising=False)
    monkeypatch.setitem(sys.modules, "imagehash", None)
    with pytest.raises(ImportError, match=r"pip install .*\[images\]"):
        moderator.check("", [b""])
