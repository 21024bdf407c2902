import pytest
from server_samples import INSULT, KIND
from serving import until

pytestmark = [pytest.mark.extra("server"), pytest.mark.extra("postgres")]

ANEW = {"Connection": "close"}  # So that any worker may get the request.
FRENCH = {"comment": {"text": "salut"}, "requestedAttributes": {"TOXICITY": {}}, "languages": ["fr"]}


def test_workers_and_replicas_share_one_postgresql(postgres, start_server):
    shared = {"database_url": postgres, "store_key": "k" * 32}
    first, second = start_server("--workers", 2, **shared), start_server(**shared)
    key = second.create_key()
    client = first.with_key(key)

    def actions(text, **options):
        answers = [client.post("/v1/check", json={"text": text, **options}, headers=ANEW) for _ in range(10)]
        return {answer.json().get("action", answer.status_code) for answer in answers}

    assert actions(INSULT, case="if_flagged") == {"remove"}
    cases = second.operator.get("/v1/cases").json()["cases"]
    assert [case["text"] for case in cases] == [INSULT] * 10
    second.operator.post(f"/v1/cases/{cases[0]['id']}/decision", json={"decision": "not_abuse"})
    assert actions(INSULT) == {"allow"}
    second.operator.put("/v1/policy", json={"deny_words": ["lovely"]})
    assert actions(KIND) == {"remove"}
    until(lambda: 'requests_total{route="/v1/check",status="200"} 30.0' in client.get("/metrics").text)

    for server in (first, first, second):
        server.with_key(key).post("/v1alpha1/comments:analyze", json=FRENCH)
    until(lambda: second.operator.get("/v1/overview").json()["skipped"] == {"language: fr": 3})
    assert sum(day.get("insult", 0) for day in first.operator.get("/v1/overview").json()["days"].values()) == 10

    second.operator.delete(f"/v1/keys/{key.split('_')[1]}").raise_for_status()
    assert actions(KIND) == {401}
    assert first.stop() == 0


def test_scoring_outlives_the_database(postgres, start_server):
    import psycopg

    server = start_server(database_url=postgres)
    client = server.with_key(server.create_key())
    assert client.post("/v1/check", json={"text": KIND}).is_success
    with psycopg.connect(postgres) as connection:
        connection.execute("ALTER TABLE api_keys RENAME TO lost_keys; ALTER TABLE cases RENAME TO lost_cases")
    until(lambda: client.post("/v1/check", json={"text": KIND}).raise_for_status() and "last known" in server.log)
    assert server.client.post("/v1/check", json={"text": KIND}).status_code == 401
    assert client.post("/v1/check", json={"text": KIND, "case": "always"}).status_code == 503
