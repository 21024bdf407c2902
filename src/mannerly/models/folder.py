"""A model folder: files, and a manifest with their checksums."""

import hashlib
import json
from pathlib import Path
from typing import Any

from mannerly.errors import ModelError

FORMAT = 1
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).with_name("bundled")
_FIX = "Restore the folder from a good copy, or reinstall Mannerly if it is the bundled one."


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._manifest = dict(json.loads(self._bytes(MANIFEST)))
        except (ValueError, TypeError) as error:
            raise self._damaged(MANIFEST, "is not a JSON object") from error
        if self["format"] != FORMAT:
            raise ModelError(
                f"{path / MANIFEST} has format {self['format']!r}, and this version reads format {FORMAT}. "
                "Upgrade Mannerly."
            )
        if self["checksum"] != _checksum({key: value for key, value in self._manifest.items() if key != "checksum"}):
            raise self._damaged(MANIFEST, "does not match its own checksum")

    def __contains__(self, key: str) -> bool:
        return key in self._manifest

    def __getitem__(self, key: str) -> Any:
        if key not in self._manifest:
            raise self._damaged(MANIFEST, f"has no {key!r}")
        return self._manifest[key]

    def read(self, name: str) -> bytes:
        content = self._bytes(name)
        if hashlib.sha256(content).hexdigest() != self["files"].get(name):
            raise self._damaged(name, "does not match its checksum")
        return content

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._damaged(name, f"cannot be read ({error.strerror})") from error

    def _damaged(self, name: str, fault: str) -> ModelError:
        return ModelError(f"The model file {self.path / name} {fault}. {_FIX}")


def write_folder(path: Path, files: dict[str, bytes], **entries: Any) -> None:
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).write_bytes(content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format": FORMAT, **entries, "files": checksums}
    (path / MANIFEST).write_text(json.dumps(manifest | {"checksum": _checksum(manifest)}, indent=1) + "\n", "utf-8")


def _checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
