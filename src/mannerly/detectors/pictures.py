"""Reads a picture: its perceptual hash, its text and its QR codes. Needs the `images` extra."""

import io
import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from mannerly.errors import MissingExtraError, PictureError
from mannerly.picture_hashes import SIDE, same_picture

try:
    import imagehash
    import zxingcpp
    from PIL import Image, ImageOps, UnidentifiedImageError
    from rapidocr import RapidOCR
except ImportError as error:
    raise MissingExtraError("images") from error

MAX_BYTES = 25_000_000
MAX_PIXELS = 50_000_000
MAX_SIDE = 65_535
"""The most that the QR reader takes."""
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
_QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
_OCR_PIXELS = 1_500_000
_OCR_LEAST_SIDE = 40
_OCR_LOCK = Lock()


class Picture:
    def __init__(self, source: bytes | str | os.PathLike[str]) -> None:
        try:
            if not isinstance(source, bytes):
                with Path(source).open("rb") as file:
                    source = file.read(MAX_BYTES + 1)
            self._image = _decoded(source)
        except UnidentifiedImageError as error:
            raise PictureError(f"it is not a {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]} picture") from error
        except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
            raise PictureError(str(error)) from error
        self.hash = str(imagehash.phash(self._image, SIDE))

    def is_among(self, hashes: Iterable[str]) -> bool:
        return any(same_picture(self.hash, other) for other in hashes)

    def codes(self) -> list[str]:
        return [code.text for code in zxingcpp.read_barcodes(self._image, formats=_QR)]

    def text(self) -> str:
        image = self._image
        scale = min((_OCR_PIXELS / (image.width * image.height)) ** 0.5, 4000 / max(image.size), 1)
        if min(image.size) * scale < 10:  # Too thin to hold a letter.
            return ""
        image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
        # The OCR would stretch a thin strip to a great size, or round its short side down to nothing.
        margins = [(0, max(_OCR_LEAST_SIDE - side, 0)) for side in (image.height, image.width)]
        pixels = np.pad(np.asarray(image), [*margins, (0, 0)], mode="edge")
        with _OCR_LOCK:
            return "\n".join(getattr(_ocr()(pixels), "txts", None) or ())


def _decoded(content: bytes) -> Image.Image:
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES:,} bytes")
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"it has over {MAX_PIXELS:,} pixels")
    if max(image.size) > MAX_SIDE:
        raise ValueError(f"it has a side of over {MAX_SIDE:,} pixels")
    image.load()
    with suppress(Exception):  # Pillow raises all sorts for damaged EXIF data, which must not hide the picture.
        ImageOps.exif_transpose(image, in_place=True)
    if not image.has_transparency_data:
        return image.convert("RGB")
    # Both black and white writing show on grey.
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    flat = Image.new("RGB", image.size, "grey")
    flat.paste(layer, mask=layer)
    return flat


@cache
def _ocr() -> Any:
    # By default small pictures are enlarged, which is slow and reads screenshots no better.
    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, "Det.limit_side_len": 32})
