"""Everything that Mannerly raises on purpose. Each message names the cause and, where there is one, the fix."""

import sys


class MannerlyError(Exception):
    pass


class TextTooLongError(MannerlyError, ValueError):
    pass


class ModelError(MannerlyError):
    """A model folder is missing, damaged or of another format."""


class SettingsError(MannerlyError, ValueError):
    """A policy or a setting cannot be used."""


class FileError(MannerlyError):
    """A file cannot be scanned or written."""


class PictureError(MannerlyError):
    """A picture is broken or too large."""


class OverloadedError(MannerlyError):
    """More work is waiting than may be queued."""


class StoreError(MannerlyError):
    """The database or its key cannot be used."""


class MissingExtraError(MannerlyError, ImportError):
    def __init__(self, extra: str) -> None:
        # A bare `pip` may belong to another environment, and an install from a wheel or from git leaves no source.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        super().__init__(f'This needs the `{extra}` extra. Run: {python} -m pip install "mannerly[{extra}]"')
