import pytest
from server_samples import HATE, INSULT, KIND, THREAT

pytestmark = pytest.mark.extra("server")


def moderations(server, key="anything"):
    from openai import OpenAI

    return OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0).moderations


def true_categories(result):
    return {name for name, value in result.categories.to_dict().items() if value}


def test_the_real_client_gets_a_result_for_each_text(server):
    from openai.types import ModerationCreateResponse

    texts = [KIND, INSULT, THREAT, HATE, "this is fucking great"]
    raw = moderations(server).with_raw_response.create(input=texts, model="omni-moderation-latest")
    kind, insult, threat, hate, swearing = ModerationCreateResponse.model_validate_json(raw.content).results
    assert not kind.flagged
    assert not swearing.flagged
    assert true_categories(insult) == {"harassment"}
    assert true_categories(threat) == {"harassment", "harassment/threatening", "violence"}
    assert (hate.flagged, hate.categories.hate, hate.category_scores.hate > 0.8) == (True, True, True)


def test_categories_that_are_not_judged_say_so(server):
    [result] = moderations(server).create(input=INSULT).results
    assert len(result.category_scores.to_dict()) == 13
    assert (result.category_applied_input_types.self_harm, result.category_scores.self_harm) == ([], 0)
    assert result.category_applied_input_types.harassment == ["text"]


def test_parts_make_one_message_and_pictures_are_refused(server):
    from openai import BadRequestError

    parts = [{"type": "text", "text": KIND}, {"type": "text", "text": INSULT}]
    assert [result.flagged for result in moderations(server).create(input=parts).results] == [True]
    with pytest.raises(BadRequestError, match="text only"):
        moderations(server).create(input=[*parts, {"type": "image_url", "image_url": {"url": "data:,"}}])


def test_the_real_client_reads_a_wrong_key(locked):
    from openai import AuthenticationError

    assert moderations(locked, locked.scoring_key).create(input=INSULT).results[0].flagged
    with pytest.raises(AuthenticationError) as refused:
        moderations(locked).create(input=INSULT)
    assert refused.value.code == "invalid_api_key"
