import pytest
from scene import text_of
from workbench_samples import CALM, SPOILER, train

from mannerly import Moderator

pytestmark = pytest.mark.extra("train")


@pytest.fixture
def moderator(tmp_path):
    return Moderator(model=train(tmp_path / "model"))


def test_a_models_own_label_opens_a_case(scene):
    scene.start().post(CALM)
    scene.post(SPOILER)
    [case], [alert] = scene.settled(1), scene.sent()
    assert (case.label, case.text) == ("spoiler", SPOILER)
    assert "spoiler" in text_of(alert)
