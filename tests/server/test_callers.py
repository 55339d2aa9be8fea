"""Who gets in: tokens, a provider's JWTs, and limits on size and pace."""

import asyncio
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from serving import written

from onetruth.errors import ConfigError, UsageError
from onetruth.server import gate
from onetruth.server.desk import Desk
from onetruth.server.served import Origin

SQL, ONE = "/api/v1/sql", {"sql": "select 1"}


def test_only_health_and_the_schema_need_no_token(server):
    assert server.send("/health").json == {"status": "ok"}
    paths = server.send("/api/v1/openapi.json").json["paths"]
    guarded = [(path, method) for path, methods in paths.items() for method in methods if path != "/health"]
    assert len(guarded) >= 10
    token = server.token("ana")
    for path, method in [*guarded, ("/mcp", "post"), ("/delta-sharing/shares", "get")]:
        for bad in (None, token + "x", token[:-1] + ("0" if token[-1] != "0" else "1"), "é"):
            refused = server.send(path, "{not json", bad, method.upper())
            assert (refused.status, refused.headers["WWW-Authenticate"]) == (401, "Bearer"), path


def test_the_token_alone_says_who_asks(server):
    for user in ("pat", None):
        answer = server.api("ana", "sql", {"sql": "select distinct buyer from gold.sales", "user": user})
        assert (answer.rows, answer.json["receipt"]["user"]) == ([["***"]], "ana")
    misspelt = server.api("ana", "sql", ONE | {"relase": 1})
    assert misspelt.status == 422 and "relase" in misspelt.json["error"]
    assert "Content-Type" in server.api("ana", "sql", ONE, Content_Type="text/plain").json["error"]


def test_a_token_is_stored_hashed_expires_and_is_revoked_at_once(server):
    project = server.project
    made, brief = project.token_create("ANA", note="a dashboard"), project.token_create("ana", expires="0.01s")
    assert made.token[-64:].encode() not in (project.root / ".onetruth/state.db").read_bytes()
    assert [server.send(SQL, ONE, made.token).status for _ in range(2)] == [200, 200]
    project.token_revoke(made.id)
    assert server.send(SQL, ONE, made.token).json == {"error": "The token was revoked."}
    assert server.send(SQL, ONE, brief.token).json == {"error": "The token has expired."}
    listed = {each.id: (each.user, each.status, each.note) for each in project.token_list("ana").tokens}
    assert (listed[made.id], listed[brief.id][1]) == (("ana", "revoked", "a dashboard"), "expired")


def test_a_token_is_worth_nothing_once_its_user_is_gone(server):
    with written(server.project, "governance/guest.yml", {"users": [{"name": "gus", "roles": ["analyst"]}]}):
        assert [server.api("gus", "sql", ONE).status for _ in range(2)] == [200, 200]
    assert server.api("gus", "sql", ONE).status == 401
    assert [each.status for each in server.project.token_revoke(user="gus").tokens] == ["revoked"]


def test_wrong_calls_name_their_cause(server):
    project = server.project
    with pytest.raises(UsageError, match='Did you mean "ana"'):
        project.token_create("anna")
    with pytest.raises(UsageError, match="not a length of time"):
        project.token_create("ana", expires="never")
    with pytest.raises(UsageError, match="longer than a token can last"):
        project.token_create("ana", expires="999999w")
    with pytest.raises(UsageError, match="No token has that ID"):
        project.token_revoke("0" * 12)
    with pytest.raises(UsageError, match="cannot be used"):
        project.serve(int(server.url.rpartition(":")[2]))
    insecure = {"server": {"oidc": {"issuer": "http://login.example", "audience": "x"}}}
    with written(project, "onetruth.yml", insecure), pytest.raises(ConfigError, match="neither an https"):
        project.serve(0)


def test_a_broken_governance_file_stops_answers_and_is_not_quoted(server):
    assert server.api("ana", "sql", ONE).status == 200
    with written(server.project, "governance/bad.yml", {"users": [{"name": "hidden-person", "roles": ["none"]}]}):
        refused = server.api("ana", "sql", ONE)
    assert refused.status == 503 and b"bad.yml" not in refused.body
    assert server.api("ana", "sql", ONE).status == 200


def test_large_and_frequent_requests_are_refused_for_that_user_alone(server):
    assert server.api("ana", "sql", {"sql": "select 1" + " " * 1_000_000}).status == 413
    assert server.api("ana", "sql", ONE, Content_Encoding="gzip").status == 415
    assert server.api("ana", "sql", iter([b" " * 600_000] * 2)).status == 413
    with written(server.project, "onetruth.yml", {"server": {"max_answer": "0.01MB"}}):
        assert server.sql("ana", "from range(10000)").status == 413
    with written(server.project, "onetruth.yml", {"server": {"requests_per_second": 0.01, "burst": 2}}):
        server.api("pat", "catalog")
        answers = [server.api("uma", "catalog") for _ in range(3)]
        assert [each.status for each in answers] == [200, 200, 429]
        assert 90 <= int(answers[2].headers["Retry-After"]) <= 100
        assert server.api("eli", "catalog").status == 200
    time.sleep(0.3)


def test_a_request_cannot_be_held_open(server, monkeypatch):
    async def hold_open():
        sent, headers = [], [(b"authorization", f"Bearer {server.token('ana')}".encode())]

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "path": SQL, "headers": headers}
        await gate.Gate(None, Desk(Origin(server.project.root)))(scope, asyncio.Event().wait, send)
        return sent[0]["status"]

    monkeypatch.setattr(gate, "BODY_SECONDS", 0.01)
    assert asyncio.run(hold_open()) == 408


@pytest.fixture
def provider():
    keys = {"r": rsa.generate_private_key(65537, 2048), "e": ec.generate_private_key(ec.SECP256R1())}
    kinds = {"r": jwt.algorithms.RSAAlgorithm, "e": jwt.algorithms.ECAlgorithm}
    public = [kinds[kid].to_jwk(key.public_key(), as_dict=True) | {"kid": kid} for kid, key in keys.items()]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.calls += 1
            pages = {"/keys": {"keys": public}}
            pages["/.well-known/openid-configuration"] = {"issuer": host.url, "jwks_uri": f"{host.url}/keys"}
            self.send_response(200 if self.path in pages else 302 if self.path == "/moved" else 404)
            self.send_header("Location", "/keys")
            self.end_headers()
            self.wfile.write(json.dumps(pages.get(self.path)).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        host.url, host.keys, host.calls = f"http://127.0.0.1:{host.server_port}", keys, 0
        threading.Thread(target=host.serve_forever, args=(0.02,), daemon=True).start()
        yield host
        host.shutdown()


def test_a_providers_jwt_names_the_user(server, provider):
    def asks(key=provider.keys["r"], algorithm="RS256", kid="r", **changes):
        claims = {"iss": provider.url, "aud": "onetruth", "exp": time.time() + 60, "email": "uma"} | changes
        token = jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, {"kid": kid})
        return server.send(SQL, {"sql": "select distinct region from gold.sales"}, token)

    assert asks().status == 401 and provider.calls == 0
    oidc = {"issuer": provider.url, "audience": "onetruth", "claim": "email"}
    with written(server.project, "onetruth.yml", {"server": {"oidc": oidc}}):
        assert asks().rows == asks(provider.keys["e"], "ES256", "e").rows == [["US"]]
        refused = {
            "expired": asks(exp=time.time() - 100),
            "endless": asks(exp=None),
            "early": asks(nbf=time.time() + 100),
            "another audience": asks(aud="mail"),
            "another issuer": asks(iss=f"{provider.url}/other"),
            "no such user": asks(email="zed"),
            "no name": asks(email=None),
            "not a name": asks(email=["uma"]),
            "unverified": asks(email_verified=False),
            "another key": asks(rsa.generate_private_key(65537, 2048)),
            "a key of another kind": asks(kid="e"),
            "an unknown key": asks(kid="x"),
            "a shared secret": asks("s" * 32, "HS256"),
            "unsigned": asks(None, "none"),
        }
        assert {why: each.status for why, each in refused.items()} == dict.fromkeys(refused, 401)
        assert provider.calls <= 4
        assert asks(email="UMA").rows == [["US"]]
        with written(server.project, "governance/guest.yml", {"users": [{"name": "kim", "roles": ["officer"]}]}):
            assert [asks(email=name).status for name in ("Kim", "\N{KELVIN SIGN}im")] == [200, 401]
    by_subject = oidc | {"claim": "sub", "jwks_url": f"{provider.url}/moved"}
    with written(server.project, "onetruth.yml", {"server": {"oidc": by_subject}}):
        assert [asks(sub=name).status for name in ("uma", "Uma")] == [200, 401]
    with written(server.project, "onetruth.yml", {"server": {"oidc": oidc | {"jwks_url": f"{provider.url}/gone"}}}):
        assert asks().status == 503
        assert server.api("ana", "sql", ONE).status == 200
