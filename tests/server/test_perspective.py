import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server_samples import HATE, INSULT, KIND, SCAM, THREAT, post

from mannerly.labels import LABELS

pytestmark = pytest.mark.extra("server")

ANALYZE, SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"


def analyze(server, text, *attributes, **fields):
    body = {"comment": {"text": text}, "requestedAttributes": {name: {} for name in attributes or ["TOXICITY"]}}
    return post(server.client, ANALYZE, body | fields, params={"key": "anything"})


def score(server, text, attribute="TOXICITY"):
    return analyze(server, text, attribute).json()["attributeScores"][attribute]["summaryScore"]["value"]


def error_type(response):
    assert (response.status_code, response.json()["error"]["status"]) == (400, "INVALID_ARGUMENT")
    return response.json()["error"]["details"][0]["errorType"]


def google_comments(server, key):
    from googleapiclient import discovery

    address = server.url + "/$discovery/rest?version=v1alpha1"
    service = discovery.build(
        "commentanalyzer", "v1alpha1", developerKey=key, discoveryServiceUrl=address, static_discovery=False
    )
    return service.comments()


def test_googles_client_analyzes_and_suggests(locked):
    comments = google_comments(locked, locked.scoring_key)
    body = {"comment": {"text": INSULT}, "requestedAttributes": {"TOXICITY": {}, "THREAT": {}}, "clientToken": "t1"}
    request = comments.analyze(body=body)
    assert request.uri.startswith(locked.url)
    answer = request.execute()
    toxicity = answer["attributeScores"]["TOXICITY"]
    assert toxicity["summaryScore"]["value"] > 0.9 > answer["attributeScores"]["THREAT"]["summaryScore"]["value"]
    assert toxicity["spanScores"] == [{"begin": 0, "end": len(INSULT), "score": toxicity["summaryScore"]}]
    assert (answer["languages"], answer["clientToken"]) == (["en"], "t1")

    suggestion = {"comment": {"text": KIND}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}}}
    assert comments.suggestscore(body=suggestion | {"clientToken": "t2"}).execute()["clientToken"] == "t2"


def test_googles_client_reads_a_wrong_key(locked):
    from googleapiclient.errors import HttpError

    body = {"comment": {"text": KIND}, "requestedAttributes": {"TOXICITY": {}}}
    with pytest.raises(HttpError, match="API key not valid") as refused:
        google_comments(locked, "wrong").analyze(body=body).execute()
    assert (refused.value.status_code, refused.value.error_details[0]["reason"]) == (400, "API_KEY_INVALID")
    assert locked.client.post(ANALYZE, json=body).json()["error"]["status"] == "PERMISSION_DENIED"
    assert locked.client.post(ANALYZE, json=body, headers={"X-Goog-Api-Key": locked.scoring_key}).is_success


def test_discovery_points_at_this_server(server, start_server):
    document = server.client.get("/$discovery/rest?version=v1alpha1")
    assert document.json()["rootUrl"] == server.url + "/"
    assert "googleapis" not in document.text
    proxied = {"Host": "mod.example.com", "X-Forwarded-Proto": "https"}
    assert server.client.get("/$discovery/rest", headers=proxied).json()["rootUrl"] == "https://mod.example.com/"
    named = start_server(public_url="https://example.com/mannerly")
    assert named.client.get("/$discovery/rest").json()["rootUrl"] == "https://example.com/mannerly/"


def test_corals_requests(server):
    answer = analyze(server, INSULT, languages=["en"], doNotStore=True).json()
    assert answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.8
    feedback = {
        "comment": {"text": INSULT + ", says Coral"},
        "context": {"entries": [{"text": json.dumps({"url": "https://example.com/story"})}]},
        "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}},
        "languages": ["en"],
        "communityId": "Coral:tenant",
        "clientToken": "comment:42",
    }
    assert server.client.post(SUGGEST, json=feedback, params={"key": "x"}).json()["requestedLanguages"] == ["en"]
    case = server.operator.get("/v1/cases?source=perspective").json()["cases"][0]
    assert (case["text"], case["status"]) == (feedback["comment"]["text"], "open")
    assert (case["details"]["suggested"], case["details"]["reference"]) == ({"TOXICITY": 0}, "comment:42")


@pytest.mark.parametrize("attribute", ["TOXICITY", "SEVERE_TOXICITY"])
@pytest.mark.parametrize("text", [INSULT, THREAT, HATE, KIND])
def test_discourses_requests(server, attribute, text):
    post_source = f'[quote="sam, post:1, topic:7"]\nWhich version do you run?\n[/quote]\n\n{text}'
    wanted = {attribute: {"scoreType": "PROBABILITY"}}
    answer = analyze(server, post_source, requestedAttributes=wanted, doNotStore=True, sessionId="forum_7").json()
    value = answer["attributeScores"][attribute]["summaryScore"]["value"]
    assert value < 0.2 if text == KIND else value > 0.9


@pytest.mark.parametrize(
    ("attribute", "text"),
    [("INSULT", INSULT), ("THREAT_EXPERIMENTAL", THREAT), ("IDENTITY_ATTACK", HATE), ("SPAM", SCAM)],
)
def test_each_attribute_knows_its_own(server, attribute, text):
    assert score(server, text, attribute) > 0.9
    assert score(server, KIND, attribute) < 0.2


def test_friendly_swearing_is_profane_and_passes(server):
    assert score(server, "this is fucking great", "PROFANITY") > 0.8 > score(server, "this is fucking great")


@given(st.lists(st.floats(0, 1), min_size=8, max_size=8), st.sampled_from(LABELS), st.floats(0, 1))
def test_attributes_never_fall_when_a_score_rises(values, label, value):
    from mannerly.server.perspective.attributes import ATTRIBUTES

    low = dict(zip(LABELS, values, strict=True))
    high = low | {label: max(low[label], value)}
    for attribute in ATTRIBUTES.values():
        assert 0 <= attribute(low) <= attribute(high) + 1e-9 <= 1 + 1e-9


def test_spans_are_sentences_in_utf16(server):
    sentences = ["\nThanks 🎉🎉 for https://example.com/a.html. ", f"{INSULT}!\n\n", 'I say "hi." ', "Bye \ud83d. "]
    text = "".join(sentences)
    spans = analyze(server, text, spanAnnotations=True).json()["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le", "surrogatepass")
    assert [units[2 * s["begin"] : 2 * s["end"]].decode("utf-16-le", "surrogatepass") for s in spans] == sentences
    assert [span["score"]["value"] > 0.8 for span in spans] == [False, True, False, False]


def test_thresholds_leave_low_scores_out(server):
    wanted = {"INSULT": {"scoreThreshold": 0.8}, "THREAT": {"score_threshold": 0.8}, "SPAM": None}
    scores = analyze(server, f"{KIND} {INSULT}", requestedAttributes=wanted, span_annotations=True).json()
    assert set(scores["attributeScores"]) == {"INSULT", "SPAM"}
    assert [span["begin"] for span in scores["attributeScores"]["INSULT"]["spanScores"]] == [len(KIND) + 1]


@pytest.mark.parametrize("ending", [INSULT, THREAT])
def test_the_longest_comment_is_read_to_its_end(server, ending):
    padding = "The committee met on Tuesday to discuss the budget for the library. " * 400
    text = f"{padding[: 20_478 - len(ending)]}. {ending}"
    assert len(text.encode()) == 20_480
    assert score(server, text) > 0.9


def test_the_limit_counts_bytes(server):
    assert analyze(server, "é" * 10_240).status_code == 200
    refused = analyze(server, "é" * 10_241)
    assert error_type(refused) == "COMMENT_TOO_LONG"
    assert "Value (20482) exceeded limit (20480)" in refused.json()["error"]["message"]


@pytest.mark.parametrize("text", ["ok nacho lol", "\n\n\n", "🎉", "?!", "תודה", "\0\ud800", "a. " * 6_000])
def test_any_text_is_scored_when_no_language_is_named(server, text):
    assert score(server, text) < 0.5


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"comment": {"text": ""}}, "COMMENT_EMPTY"),
        ({"comment": None}, "COMMENT_EMPTY"),
        ({"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES"),
        ({"requestedAttributes": {"NICENESS": {}}}, "INVALID_REQUEST"),
        ({"requestedAttributes": {"TOXICITY": {"scoreType": "RAW"}}}, "INVALID_REQUEST"),
        ({"comment": {"text": "<b>hi</b>", "type": "HTML"}}, "INVALID_REQUEST"),
        ({"context": {"entries": [{"text": "a"}], "articleAndParentComment": {"article": {}}}}, "INVALID_REQUEST"),
    ],
)
def test_errors_are_perspectives(server, fields, kind):
    assert error_type(analyze(server, KIND, **fields)) == kind


@pytest.mark.parametrize("scores", [{}, {"TOXICITY": {}}, {"TOXICITY": {"summaryScore": {"value": 2}}}])
def test_a_suggestion_needs_a_score(server, scores):
    assert error_type(server.client.post(SUGGEST, json={"comment": {"text": KIND}, "attributeScores": scores}))


def test_what_goes_unjudged_is_refused_and_counted(server):
    refused = analyze(server, "bonjour", "INSULT", languages=["en", "fr-CA"])
    assert error_type(refused) == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
    assert refused.json()["error"]["message"] == "Attribute INSULT does not support request languages: fr-CA"
    assert analyze(server, "salut", languages=["fr"], dropUnsupportedAttributes=True).json()["attributeScores"] == {}
    assert analyze(server, KIND, languages=["en-GB"]).json()["languages"] == ["en-GB"]

    details = analyze(server, KIND, "TOXICITY", "FLIRTATION").json()["error"]["details"][0]
    assert details["languageNotSupportedByAttributeError"]["attribute"] == "FLIRTATION"
    dropped = analyze(server, KIND, "TOXICITY", "FLIRTATION", dropUnsupportedAttributes=True)
    assert list(dropped.json()["attributeScores"]) == ["TOXICITY"]

    skipped = server.operator.get("/v1/overview").json()["skipped"]
    assert (skipped["language: fr"], skipped["attribute: FLIRTATION"]) == (2, 2)
