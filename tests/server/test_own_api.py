import csv
import io
import json
import socket

import pytest
from server_samples import INSULT, KIND, SCAM, THREAT, post
from serving import until

from mannerly import Moderator

pytestmark = pytest.mark.extra("server")


def check(server, text, **options):
    return post(server.client, "/v1/check", {"text": text, **options}).raise_for_status().json()


def toxicity(server, text):
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
    answer = server.client.post("/v1alpha1/comments:analyze", json=body).json()
    return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def scan(server, content, **query):
    """The lines of the answer, and the file that follows them."""
    answer = io.BytesIO(server.operator.post("/v1/scan", content=content, params=query).raise_for_status().content)
    lines = [json.loads(answer.readline())]
    while "rows" in lines[-1]:
        lines.append(json.loads(answer.readline()))
    return lines, answer.read()


def test_verdicts_are_the_librarys(server):
    texts = [KIND, f"🎉 \0\ud800 {INSULT}", SCAM, ""]
    expected = [verdict.to_dict() for verdict in Moderator().check_many(texts)]
    assert [check(server, text) for text in texts] == expected
    assert post(server.client, "/v1/batch", {"texts": texts}).json() == {"verdicts": expected}


def test_a_request_may_name_a_preset(server):
    swearing = "this is fucking great"
    assert check(server, swearing)["action"] == "allow" != check(server, swearing, preset="strict")["action"]
    refused = server.client.post("/v1/check", json={"text": swearing, "preset": "stirct"})
    assert (refused.status_code, "'strict'" in refused.json()["error"]["message"]) == (400, True)


def test_rewrite(server):
    def rewrite(text):
        return server.client.post("/v1/rewrite", json={"text": text}).raise_for_status().json()["rewrite"]

    assert rewrite(KIND) == KIND
    assert "fucking" not in rewrite("the fucking build is broken again, you idiot")


def test_explain_covers_harmless_links(server):
    answer = server.client.post("/v1/explain", json={"text": f"see https://github.com/x and {SCAM}"}).json()
    assert [link["score"] > 0.5 for link in answer["links"]] == [False, True]
    assert "imitates" in answer["links"][1]["reason"]
    assert 0 < answer["flag_from"]["scam"] < 1


def test_cases_open_only_on_request_and_decisions_take_effect(start_server):
    server = start_server()
    check(server, THREAT)
    toxicity(server, THREAT)
    server.client.post("/v1/moderations", json={"input": THREAT})
    assert "case_id" not in check(server, KIND, case="if_flagged")
    assert server.operator.get("/v1/cases").json() == {"cases": [], "before": None}

    sly, odd = "People like you should stay in the kitchen, sweetheart", f"{SCAM} \0\ud800"
    reported = check(server, sly, case="always", author="sam \ud83d", reference="post 7")["case_id"]
    batch = post(server.client, "/v1/batch", {"texts": [KIND, INSULT, odd], "case": "if_flagged"}).json()["verdicts"]
    _, insult, scam = (verdict.get("case_id") for verdict in batch)
    page = server.operator.get("/v1/cases?limit=2").json()
    assert [case["text"] for case in page["cases"]] == [odd, INSULT]
    [case] = server.operator.get("/v1/cases", params={"before": page["before"]}).json()["cases"]
    assert (case["id"], case["author_name"], case["details"]["reference"]) == (reported, "sam \ud83d", "post 7")
    assert [case["id"] for case in server.operator.get("/v1/cases?label=scam").json()["cases"]] == [scam]

    def decide(case_id, decision):
        return server.operator.post(f"/v1/cases/{case_id}/decision", json={"decision": decision})

    assert decide(insult, "not_abuse").json()["status"] == "not_abuse"
    assert (check(server, INSULT)["action"], toxicity(server, INSULT)) == ("allow", 0)
    decide(reported, "confirm")
    assert (check(server, sly)["action"], toxicity(server, sly)) == ("remove", 1)
    assert decide(scam, "erase").json()["text"] is None
    assert decide(10**30, "confirm").status_code == 404

    overview = server.operator.get("/v1/overview?days=7").json()
    assert (len(overview["days"]), sum(sum(day.values()) for day in overview["days"].values())) == (7, 3)
    assert sum(tally["overturned"] for tally in overview["labels"].values()) == 1
    kept = b"".join(path.read_bytes() for path in server.folder.rglob("*") if path.is_file())
    assert not any(text.encode() in kept for text in (THREAT, INSULT, sly))


def test_a_policy_is_previewed_then_saved(start_server):
    server = start_server()
    spoiler = "the butler did it"
    post(server.client, "/v1/batch", {"texts": [spoiler, THREAT], "case": "always"})
    policy = {"deny_words": ["butler"]}
    preview = server.operator.post("/v1/policy/preview", json=policy).json()
    assert [(c["case"]["text"], c["before"], c["after"]) for c in preview["changes"]] == [(spoiler, "allow", "remove")]
    assert (preview["checked"], check(server, spoiler)["action"]) == (2, "allow")

    assert server.operator.put("/v1/policy", json=policy).json()["policy"]["deny_words"] == ["butler"]
    assert (check(server, spoiler, preset="lenient")["action"], toxicity(server, spoiler)) == ("remove", 1)
    assert server.client.post("/v1/moderations", json={"input": spoiler}).json()["results"][0]["flagged"]

    refused = server.operator.put("/v1/policy", json={"thresholds": {"insutl": {"review": 0.5}}})
    assert (refused.status_code, 'Did you mean "insult"' in refused.json()["error"]["message"]) == (400, True)
    assert (
        "'two words' is not a domain" in server.operator.put("/v1/policy", json={"block_domains": ["two words"]}).text
    )
    assert server.operator.put("/v1/policy?community=nowhere", json=policy).status_code == 404
    server.stop()
    server.start()
    assert check(server, spoiler)["action"] == "remove"


def test_a_scan_reports_progress_and_returns_the_file(server):
    lines, judged = scan(server, f"id,message\n1,hello\n2,{INSULT}\n", format="csv")
    assert (lines[0]["total"], lines[-1]["bytes"]) == (2, len(judged))
    assert lines[-1]["summary"]["outcomes"] == {"allow": 1, "remove": 1}
    assert [row["verdict_action"] for row in csv.DictReader(io.StringIO(judged.decode()))] == ["allow", "remove"]


@pytest.mark.parametrize(
    ("kind", "advice"), [("csv", "Pick a column from: 'a', 'b'"), ("xlsx", "The file is not a readable xlsx")]
)
def test_a_bad_file_is_explained(server, kind, advice):
    refused = server.operator.post("/v1/scan", content="a,b\n1,2\n", params={"format": kind})
    assert (refused.status_code, advice in refused.json()["error"]["message"]) == (400, True)


def test_one_scan_runs_at_a_time_and_a_broken_one_frees_its_place(server):
    def status():
        return server.operator.post("/v1/scan?format=txt", content="hello").status_code

    with socket.create_connection(("127.0.0.1", server.port)) as upload:
        head = f"POST /v1/scan?format=txt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
        upload.sendall(f"{head}Content-Length: 1000\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in upload.recv(100)
        assert status() == 429
    until(lambda: status() == 200)

    endless = "".join(f"{INSULT} {number}\n" for number in range(500_000))
    with server.operator.stream("POST", "/v1/scan?format=txt", content=endless) as answer:
        progress = next(line for line in map(json.loads, answer.iter_lines()) if line["rows"])
    assert progress["rows"] < progress["total"] == 500_000
    until(lambda: status() == 200)


def test_metrics_count_requests_and_hold_nothing_that_callers_wrote(server):
    check(server, INSULT)
    server.client.get("/private-path")
    metrics = server.client.get("/metrics").text
    assert 'mannerly_requests_total{route="/v1/check",status="200"}' in metrics
    assert 'mannerly_texts_total{action="remove"}' in metrics
    assert "private-path" not in metrics
