import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from server_samples import INSULT, KIND, post
from serving import until

pytestmark = pytest.mark.extra("server")

SCORING = {
    "/v1/check": {"text": KIND},
    "/v1/batch": {"texts": [KIND]},
    "/v1/moderations": {"input": KIND},
    "/v1alpha1/comments:analyze": {"comment": {"text": KIND}, "requestedAttributes": {"TOXICITY": {}}},
}
NOT_FROM_HERE = [
    {"Host": "rebound.example.com"},
    {"Host": "localhost.example.com"},
    {"Host": "127.0.0.1.example.com:8000"},
    {"Host": "localhost:1"},
    {"X-Forwarded-For": "127.0.0.1"},
    {"X-Forwarded-Proto": "https"},
    {"Forwarded": "for=192.0.2.1"},
    {"X-Real-IP": "192.0.2.1"},
    {"Via": "1.1 proxy"},
    {"Origin": "https://example.com"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site"},
    {"Sec-Fetch-Site": "same-site"},
]
ELSEWHERE = {"Origin": "https://example.com"}
SHARED = "access-control-allow-origin"


def statuses(client, **options):
    return {client.post(path, json=body, **options).status_code for path, body in SCORING.items()}


def raw_request(server, request):
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(request.encode())
    return connection


def raw_answer(connection):
    with connection:
        answer = http.client.HTTPResponse(connection)
        answer.begin()
        return answer.status, json.load(answer)


def test_this_machine_scores_with_any_key_or_none(server):
    assert statuses(server.client) == statuses(server.with_key("anything")) == {200}
    assert statuses(server.client, headers={"Host": f"localhost:{server.port}"}) == {200}
    assert statuses(server.client, headers={"Origin": server.url, "Sec-Fetch-Site": "same-origin"}) == {200}


@pytest.mark.parametrize("headers", NOT_FROM_HERE, ids=str)
def test_other_requests_need_a_created_key(server, locked, headers):
    assert statuses(server.client, headers=headers) == {401, 403}
    assert server.client.get("/metrics", headers=headers).status_code == 401
    assert server.operator.get("/v1/cases", headers=headers).status_code == 401
    assert statuses(locked.with_key(locked.scoring_key), headers=headers) == {200}


def test_a_silent_proxy_and_a_remote_peer_are_not_this_machine(server):
    from mannerly.server.access import is_direct

    assert raw_answer(raw_request(server, f"GET /metrics HTTP/1.0\r\nHost: 127.0.0.1:{server.port}\r\n\r\n"))[0] == 401
    scope = {"server": ("127.0.0.1", 80), "http_version": "1.1"}
    peers = "127.0.0.1", "::1", "192.0.2.1"
    assert [is_direct(scope | {"client": (peer, 9)}, {"host": "localhost"}) for peer in peers] == [True, True, False]


def test_every_route_but_the_public_ones_is_guarded(server, locked):
    paths = server.client.get("/openapi.json").json()["paths"]
    routes = {(method, path.replace("{", "").replace("}", "")) for path in paths for method in paths[path]}

    def let_in(client):
        return {path for method, path in routes if client.request(method, path).status_code not in (401, 403)}

    public = {"/healthz", "/$discovery/rest"}
    scoring = {*SCORING, "/v1/rewrite", "/v1/explain", "/v1alpha1/comments:suggestscore", "/metrics"}
    assert let_in(locked.client) == public
    assert let_in(server.client) == let_in(locked.with_key(locked.scoring_key)) == public | scoring
    assert locked.with_key(locked.moderating_key).get("/v1/cases", headers=NOT_FROM_HERE[0]).is_success


def test_only_scoring_with_a_created_key_is_shared_with_other_sites(server, locked):
    asking = ELSEWHERE | {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    assert SHARED not in server.client.options("/v1/batch", headers=asking).headers
    assert SHARED not in locked.client.options("/v1/policy", headers=asking).headers
    assert locked.client.options("/v1/batch", headers=asking).headers[SHARED] == "*"

    def is_shared(client):
        return SHARED in client.post("/v1/check", json={"text": KIND}, headers=ELSEWHERE).headers

    assert is_shared(locked.with_key(locked.scoring_key))
    assert not any(map(is_shared, [server.client, locked.client, locked.operator, locked.with_key("wrong")]))
    assert SHARED not in locked.with_key(locked.moderating_key).get("/v1/cases", headers=ELSEWHERE).headers


def test_keys_apply_at_once_and_are_kept_nowhere(start_server):
    server = start_server()
    key = server.run("keys", "create", "forum").stdout.strip()
    assert (statuses(server.client), statuses(server.client, params={"key": key})) == ({401, 403}, {200})
    server.client.get("/nowhere", params={"key": key}, headers={"Connection": "upgrade", "Upgrade": "websocket"})
    listed = server.run("keys", "list").stdout
    assert "forum" in listed
    assert server.run("keys", "revoke", listed.split()[0]).returncode == 0
    assert statuses(server.with_key(key)) == {400, 401}
    assert statuses(server.client) == {401, 403}
    assert server.stop() == 0
    assert not any(key.encode() in path.read_bytes() for path in server.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("path", SCORING)
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe{", b'{"text": "\xff"}', b"[" * 200_000, b'{"a":' * 200_000, b"9" * 50_000],
    ids=lambda body: ascii(body[:12]),
)
def test_a_malformed_body_gets_a_short_error(server, path, body):
    refused = server.client.post(path, content=body)
    assert refused.status_code == 400
    assert 0 < len(refused.json()["error"]["message"]) < 200


def test_an_offer_of_http2_is_declined(server):
    """Java's client makes one on every plain request."""
    assert statuses(server.client, headers={"Connection": "Upgrade", "Upgrade": "h2c"}) == {200}


def test_each_key_has_its_own_rate(start_server):
    server = start_server(rate_limit=1)
    greedy, other = server.with_key(server.create_key()), server.with_key(server.create_key())
    assert greedy.post("/v1/batch", json={"texts": ["hi"] * 500}).is_success
    assert statuses(greedy) == {429}
    assert greedy.post("/v1/check", json={"text": "hi"}).headers["retry-after"] == "1"
    assert other.post("/v1/check", json={"text": "hi"}).is_success


def test_overload_is_shed(start_server):
    server = start_server(rate_limit=10**9)

    def flood(number):
        return post(server.client, "/v1/batch", {"texts": [f"{number} {n} {KIND * 6}" for n in range(1_000)]})

    with ThreadPoolExecutor(8) as pool:
        assert {answer.status_code for answer in pool.map(flood, range(8))} == {200, 429}
    assert statuses(server.client) == {200}


def test_sigterm_finishes_requests_in_flight(start_server):
    server, body = start_server(), json.dumps({"text": INSULT})
    head = f"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    connection = raw_request(server, head)
    assert b"100 Continue" in connection.recv(100)
    server.process.terminate()

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port))

    until(is_closed)
    connection.sendall(body.encode())
    assert raw_answer(connection)[1]["action"] == "remove"
    assert server.process.wait(60) == 0


def test_a_taken_port_is_explained(server):
    second = server.run("serve", "--port", server.port)
    assert (second.returncode, second.stdout, "in use" in second.stderr, "--port" in second.stderr) == (
        2,
        "",
        True,
        True,
    )


def test_the_console_cannot_be_framed_or_scripted(server):
    policy = server.client.get("/").headers["content-security-policy"]
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
