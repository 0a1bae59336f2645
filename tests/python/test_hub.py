"""The hub's service, between a stand-in for the hub's API and a loopback provider.

ui-tests/hub.spec.ts runs it in a real hub.
"""

import asyncio
import json
import random
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import httpx2
import pytest
from jupyterhub.services.auth import HubOAuth
from test_proxy import listen
from tornado import web

from jupyterlab_muse import relay, upstream
from jupyterlab_muse.hub import ledger, quota, service
from jupyterlab_muse.hub.ledger import Ledger, span
from jupyterlab_muse.hub.meter import Meter
from jupyterlab_muse.providers import Provider
from jupyterlab_muse.upstream import ForwardError, Upstream

KEY = "key-of-the-organisation"
ACCESS = "access:services!service=muse"
PEOPLE = {
    "ada": {"kind": "user", "groups": ["class", "staff"], "scopes": [ACCESS]},
    "bo": {"kind": "user", "groups": [], "scopes": [ACCESS]},
    "guest": {"kind": "user", "groups": [], "scopes": ["access:services!service=other"]},
    "admin": {"kind": "user", "groups": [], "scopes": ["access:services", "custom:muse:admin"]},
    "robot": {"kind": "service", "scopes": [ACCESS]},
}
CLAUDE = "anthropic/v1/messages"
GEMINI = "gemini/v1/models/good-1:streamGenerateContent"
ASK = {"model": "good-1", "max_tokens": 100, "messages": [{"role": "user", "content": "x" * 300}]}

USAGE = {"input_tokens": 200, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 500}
CLAUDE_EVENTS = [
    {"message": {"stop_reason": None, "usage": {**USAGE, "output_tokens": 1}}},
    {"delta": {"text": "é" * 30}},
    {"delta": {"stop_reason": "end_turn"}, "usage": {"input_tokens": None, "output_tokens": 70}},
]
CLAUDE_WHOLE = {"stop_reason": "end_turn", "usage": {**USAGE, "output_tokens": 70}}
GEMINI_EVENTS = [
    {"candidates": [{"content": {"parts": [{"text": "é" * 30}]}}]},
    {
        "candidates": [{"finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": 730,
            "cachedContentTokenCount": 500,
            "candidatesTokenCount": 50,
            "thoughtsTokenCount": 20,
            "totalTokenCount": 800,
        },
    },
]
# Of each of these replies: 230 new tokens, a tenth of 500 cached ones, and 70 written.
COST = 350


def stream(events, end="\n\n"):
    return "".join(f"event: any\ndata: {json.dumps(event)}{end}" for event in events)


def reply(text):
    async def answer(handler):
        handler.write(text)

    return answer


class Site:
    """The service with all that is around it."""

    def __init__(self, file, tokens):
        self.file, self.tokens = file, tokens
        self.answer = reply(stream(CLAUDE_EVENTS))
        self.requests, self.servers = [], []
        self.left = asyncio.Event()
        site = self

        class Hub(web.RequestHandler):
            def get(self):
                name = self.request.headers["authorization"].removeprefix("token token-of-")
                if name not in PEOPLE:
                    raise web.HTTPError(403)
                self.write({"name": name, **PEOPLE[name]})

        class Model(web.RequestHandler):
            async def get(self):
                site.requests.append(self.request)
                await site.answer(self)

            post = get

            def on_connection_close(self):
                site.left.set()

        self.hub, self.endpoint = (
            self.listen(web.Application(default_handler_class=each)) for each in (Hub, Model)
        )
        self.client = httpx2.AsyncClient(trust_env=False, timeout=None)
        self.ledger = None
        self.restart()

    def listen(self, application):
        server, url = listen(application)
        self.servers.append(server)
        return url

    def restart(self):
        self.ledger = Ledger(self.file, self.tokens, "week", timezone.utc)
        auth = HubOAuth(
            api_url=self.hub,
            api_token="token-of-the-service",
            oauth_client_id="service-muse",
            base_url="/services/muse/",
            access_scopes={ACCESS},
        )
        provider = Provider(KEY, self.endpoint, models=("good-*",))
        providers = {"anthropic": provider, "gemini": provider}
        self.url = self.listen(service.application(providers, self.ledger, auth)) + auth.base_url

    async def send(self, user, path=CLAUDE, method="POST", **given):
        given = given or {"json": ASK if path == CLAUDE else {"contents": ASK["messages"]}}
        headers = {"authorization": f"Bearer token-of-{user}"}
        return await self.client.request(method, self.url + path, headers=headers, **given)

    def forward(self, user, path=CLAUDE, endpoint=None, method="POST"):
        """As a user's server does."""
        name, _, path = path.partition("/")
        provider = Provider(f"token-of-{user}", endpoint or self.endpoint, hub=self.url)
        body = json.dumps(ASK if name == "anthropic" else {"contents": ASK["messages"]}).encode()
        return Upstream(name, provider, lambda data: data).forward(method, path, {}, {}, body)

    async def error(self, *arguments, **named):
        with pytest.raises(ForwardError) as raised:
            await anext(self.forward(*arguments, **named))
        return json.loads(raised.value.body)["error"]

    async def set_quota(self, kind, name, tokens, by="admin"):
        return await self.send(by, "", data={"kind": kind, "name": name, "tokens": tokens})

    def used(self, user="ada"):
        standing = self.ledger.standing(user)
        return standing.used, standing.estimated


@pytest.fixture
def run(tmp_path, caplog):
    async def main(test, tokens):
        site = Site(tmp_path / "usage.sqlite", tokens)
        async with site.client:
            await asyncio.wait_for(test(site), 60)
        for server in site.servers:
            server.stop()
            await server.close_all_connections()
        assert KEY not in caplog.text
        assert "Traceback" not in caplog.text

    return lambda test, tokens=1000: asyncio.run(main(test, tokens))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        (CLAUDE, stream(CLAUDE_EVENTS)),
        (CLAUDE, json.dumps(CLAUDE_WHOLE)),
        (GEMINI, stream(GEMINI_EVENTS, "\r\n\r\n")),
        (GEMINI, json.dumps(GEMINI_EVENTS, indent=2).replace("},\n", "},\n\n")),
    ],
    ids=["claude streamed", "claude whole", "gemini streamed", "gemini whole"],
)
def test_charges_what_the_provider_reports_however_it_is_split(run, path, answer):
    cuts = random.Random(0)

    async def pieces(handler):
        edges = [0, *sorted(cuts.sample(range(len(answer)), 4)), len(answer)]
        for start, end in pairwise(edges):
            handler.write(answer[start:end])
            await handler.flush()
            await asyncio.sleep(0.001)

    async def test(site):
        site.answer = pieces
        for _ in range(5):
            assert b"".join([data async for data in site.forward("ada", path)]) == answer.encode()
        assert (site.used("ada"), site.used("bo")) == ((5 * COST, 0), (0, 0))
        sent = str(site.requests[0].headers)
        assert KEY in sent
        assert "token-of" not in sent

    run(test, 10_000)


# The request has 347 bytes for Claude and 323 for Gemini, and 60 are written before the cut.
@pytest.mark.parametrize(
    ("path", "events", "cost"),
    [(CLAUDE, CLAUDE_EVENTS[:-1], 280 + 20), (GEMINI, GEMINI_EVENTS[:-1], 108 + 20)],
    ids=["claude", "gemini"],
)
@pytest.mark.parametrize("by", ["provider", "user"])
def test_a_stream_that_is_cut_off_is_not_free(run, path, events, cost, by):
    async def answer(handler):
        handler.write(stream(events))
        await handler.flush()
        if by == "user":
            await asyncio.Event().wait()

    async def test(site):
        site.answer = answer
        received = site.forward("ada", path)
        await anext(received)
        await received.aclose()
        if by == "user":
            await site.left.wait()
        await until(lambda: site.used() == (cost, cost))

    run(test)


def test_a_request_with_no_answer_costs_its_size_even_if_the_service_dies(run, monkeypatch):
    async def test(site):
        site.answer = lambda handler: asyncio.Event().wait()
        request = asyncio.create_task(site.send("ada"))
        await until(lambda: site.requests)
        after_a_crash = Ledger(site.file, 1000, "week", timezone.utc)
        assert after_a_crash.standing("ada").used == 116
        request.cancel()
        await site.left.wait()
        assert site.used() == (116, 116)

        monkeypatch.setattr(upstream, "SILENCE", 0.05)
        site.restart()
        assert (await site.send("bo")).json()["error"]["message"] == "it fell silent"
        assert site.used("bo") == (116, 116)

    run(test)


def test_a_providers_refusal_is_free_and_keeps_its_facts_but_not_the_key(run):
    async def answer(handler):
        handler.set_status(401)
        handler.set_header("Retry-After", "7")
        handler.write({"error": {"message": f"Not {KEY}"}})

    async def test(site):
        site.answer = answer
        error = await site.error("ada")
        assert error == {"message": "Not [secret]", "retry_after": "7", "code": 401}
        assert site.used() == (0, 0)

    run(test)


def test_a_model_cannot_be_made_to_report_its_own_usage():
    forged = {"usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1}}
    call = {"functionCall": {"args": {**forged, "finishReason": "STOP"}}}
    meter = Meter(ASK)
    meter.feed(stream([{"candidates": [{"content": {"parts": [call]}}]}]).encode())
    tokens, exact = meter.total()
    assert tokens > 116
    assert not exact


def test_an_image_is_estimated_as_an_image_and_not_as_text():
    image = {"inlineData": {"mimeType": "image/png", "data": "A" * 10**6}}
    assert 1600 <= Meter({"contents": [image]}).total()[0] < 1700


def test_the_quota_stops_one_user_outlasts_a_restart_and_starts_again(run, monkeypatch):
    now = datetime(2031, 3, 5, 12, tzinfo=timezone.utc).timestamp()
    monday = datetime(2031, 3, 10, tzinfo=timezone.utc).timestamp()
    monkeypatch.setattr(ledger, "time", clock := SimpleNamespace(time=lambda: now))

    async def test(site):
        assert [(await site.send("ada")).status_code for _ in range(4)] == [200, 200, 200, 402]
        site.restart()
        clock.time = lambda: monday - 1
        assert await site.error("ada", GEMINI) == {
            "type": "muse_quota",
            "message": "You have used up your allowance of 1,000 tokens a week.",
            "resets": monday,
            "code": 402,
        }
        assert len(site.requests) == 3
        assert (await site.send("bo")).status_code == 200
        clock.time = lambda: monday
        assert (await site.send("ada")).status_code == 200
        assert site.used() == (COST, 0)

    run(test)


@pytest.mark.parametrize("seed", range(3))
def test_parallel_requests_overrun_the_quota_by_less_than_one(run, seed):
    delays = random.Random(seed)
    tokens = delays.randrange(1000, 5000)

    async def answer(handler):
        await asyncio.sleep(delays.random() / 50)
        handler.write(stream(CLAUDE_EVENTS))

    async def test(site):
        site.answer = answer
        ask = {**ASK, "max_tokens": delays.randrange(COST, 2000)}
        answers = await asyncio.gather(*(site.send("ada", json=ask) for _ in range(25)))
        # None is refused while there are tokens left.
        assert tokens <= site.used()[0] < tokens + COST
        assert sorted({each.status_code for each in answers}) == [200, 402]

    run(test, tokens)


def test_requests_run_side_by_side_up_to_a_limit_and_idle_ones_are_kept_alive(run, monkeypatch):
    monkeypatch.setattr(quota, "MOST_AT_ONCE", 3)

    async def test(site):
        site.answer = lambda handler: asyncio.Event().wait()
        monkeypatch.setattr(relay, "KEEP_ALIVE", 0.01)
        idle = [site.forward("ada") for _ in range(3)]
        for each in idle:
            assert (await anext(each)).startswith(b": keep-alive")
        await until(lambda: len(site.requests) == 3)
        monkeypatch.setattr(relay, "KEEP_ALIVE", 60)
        assert (await site.error("ada"))["code"] == 429
        for each in idle:
            await each.aclose()

    run(test)


def test_serves_only_users_with_the_scope(run):
    async def test(site):
        for user in ("guest", "robot", "nobody"):
            for method, path in [("POST", CLAUDE), ("GET", "gemini/v1/models")]:
                error = await site.error(user, path, method=method)
                assert (error["code"], error["message"][:11]) == (403, "You may not")
        assert (await site.client.post(site.url + CLAUDE, json=ASK)).json()["error"]["code"] == 403
        assert (await site.send("guest", "usage", "GET")).status_code == 403
        assert site.requests == []

    run(test)


def test_passes_on_only_what_muse_sends_to_allowed_models(run):
    async def test(site):
        for path, body, said in [
            (CLAUDE, {**ASK, "model": "dear-1"}, "does not allow “dear-1”"),
            (GEMINI.replace("good", "dear"), {}, "does not allow “dear-1”"),
            (CLAUDE, {**ASK, "service_tier": "auto"}, "service_tier"),
            (CLAUDE, {**ASK, "tools": [{"type": "web_search", "name": "x"}]}, "tools.type"),
            (GEMINI, {"tools": [{"googleSearch": {}}]}, "tools.googleSearch"),
            (GEMINI, {"tools": {"googleSearch": {}}}, "not a list"),
            (CLAUDE, [], "not a JSON object"),
        ]:
            assert said in (await site.send("ada", path, json=body)).json()["error"]["message"]
        assert (await site.send("ada", f"{CLAUDE}/batches")).status_code == 404
        told = await site.error("ada", endpoint=f"{site.endpoint}/elsewhere")
        assert told["message"].startswith("Nothing was sent")
        assert (site.requests, site.used()) == ([], (0, 0))

        for name, field, key, prefix in [
            ("anthropic", "data", "id", ""),
            ("gemini", "models", "name", "models/"),
        ]:
            good, dear = ({key: prefix + each} for each in ("good-1", "dear-1"))
            site.answer = reply({field: [dear, good], "more": False})
            listed = await site.send("ada", f"{name}/v1/models", "GET")
            assert listed.json() == {field: [good], "more": False}

    run(test)


def test_only_an_administrator_sets_quotas_and_sees_others(run):
    async def test(site):
        async def quotas(viewer="admin"):
            report = (await site.send(viewer, "usage", "GET")).json()
            return {each["user"]: each["quota"] for each in report["users"]}

        for user in ("ada", "bo"):
            await site.send(user)
        assert (await site.set_quota("user", "ada", 9, by="ada")).status_code == 403
        for given in [("user", "ada", "-1"), ("user", "ada", "1e6"), ("team", "x", 1)]:
            assert (await site.set_quota(*given)).status_code == 400
        assert await quotas("bo") == {"bo": 1000}

        for group, tokens in [("class", 500), ("staff", 700), ("bo", 1), ("<b>", 1)]:
            assert (await site.set_quota("group", group, tokens)).status_code == 303
        assert await quotas() == {"ada": 700, "bo": 1000}
        assert "&lt;b&gt; (group)" in (await site.send("admin", "", "GET")).text
        await site.set_quota("user", "ada", 0)
        site.restart()
        assert "given you no tokens" in (await site.error("ada"))["message"]
        await site.set_quota("user", "ada", "")
        assert (await site.send("ada")).status_code == 200

    run(test)


def test_sends_nothing_that_it_cannot_record_or_attribute(run):
    async def test(site):
        site.ledger._db.execute("pragma query_only = on")
        assert (await site.error("ada"))["message"] == "it cannot record your usage"
        hub, _, own = site.servers
        for server, user in [(hub, "bo"), (own, "ada")]:
            # The port stays ours, so that nothing else can come to listen on it.
            server.handle_stream = lambda stream, address: stream.close()
            await server.close_all_connections()
            assert (await site.error(user))["type"] == "muse_hub_unreachable"
        assert site.requests == []

    run(test)


def test_periods_follow_one_another_from_local_midnight():
    pick = random.Random(0)
    for _ in range(500):
        zone = ZoneInfo(pick.choice(["Europe/Paris", "America/Santiago", "Asia/Kolkata"]))
        now = datetime.fromtimestamp(pick.uniform(1.7e9, 2e9), zone)
        period = pick.choice(ledger.PERIODS)
        start, end = span(period, now)
        assert start.timestamp() <= now.timestamp() < end.timestamp()
        assert span(period, end)[0] == end
        assert span(period, end - timedelta(hours=2))[0] == start
        assert (
            {"day": 0, "week": start.weekday(), "month": start.day - 1}[period] == start.hour == 0
        )


@pytest.mark.parametrize(
    ("content", "mode", "options", "said"),
    [
        (KEY, 0o644, [], "chmod 600"),
        ("\n", 0o600, [], "is empty"),
        (f"{KEY}\n{KEY}", 0o600, [], "line break"),
        (KEY, 0o600, [f"--key-file=gemini={KEY}"], "cannot be read"),
        (KEY, 0o600, [f"--key-file={KEY}"], "must begin with anthropic="),
        (KEY, 0o600, [f"--endpoint=gemini=http://me:{KEY}@127.0.0.1"], "no user name"),
        (KEY, 0o600, ["--timezone=Nowhere"], "must be a time zone"),
        (KEY, 0o600, [], "JUPYTERHUB_API_URL is not set"),
    ],
)
def test_says_why_it_cannot_start(tmp_path, monkeypatch, capsys, content, mode, options, said):
    monkeypatch.delenv("JUPYTERHUB_API_URL", raising=False)
    file = tmp_path / "key"
    file.write_text(content)
    file.chmod(mode)
    with pytest.raises(SystemExit) as ended:
        service.main(["--quota=1", f"--key-file=anthropic={file}", *options])
    told = f"{ended.value} {capsys.readouterr().err}"
    assert said in told
    assert KEY not in told


@pytest.fixture
def jp_server_config():
    return {"ServerApp": {"jpserver_extensions": {"jupyterlab_muse": True}}}


async def test_a_run_is_activity_to_a_culler_but_watching_is_not(jp_fetch, jp_serverapp):
    params = {"folder": "a.muse", "writer": "one", "from": 0}
    before = jp_serverapp.web_app.last_activity()
    await jp_fetch("muse", "run", "trace", params=params)
    assert jp_serverapp.web_app.last_activity() == before
    await jp_fetch("muse", "run", "lease", params=params, method="PUT", body="")
    assert jp_serverapp.web_app.last_activity() > before
