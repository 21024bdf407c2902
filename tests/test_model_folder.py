import json
import shutil

import pytest

from mannerly import ModelError, Moderator
from mannerly.models.folder import BUNDLED

FILES = ["manifest.json", *json.loads((BUNDLED / "manifest.json").read_text())["files"]]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def test_a_copy_judges_as_the_bundled_model(moderator, folder):
    assert Moderator(model=folder).check("you idiot") == moderator.check("you idiot")


@pytest.mark.parametrize("name", FILES)
def test_a_cut_or_missing_file_is_named_with_the_fix(folder, name):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(ModelError, match=f"{name}.*reinstall"):
        Moderator(model=folder)
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name} cannot be read"):
        Moderator(model=folder)


@pytest.mark.parametrize(("change", "message"), [({"format": 2}, "Upgrade"), ({"blend": []}, "own checksum")])
def test_a_changed_manifest_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        Moderator(model=folder)
