"""The proxy in a real Jupyter server, under a URL prefix, in front of a loopback provider."""

import asyncio
import json
import logging
import random
import re
from itertools import pairwise
from types import SimpleNamespace

import httpx2
import pytest
from jupyter_server.auth import Authorizer
from jupyter_server.serverapp import ServerApp
from tornado import web
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from traitlets.config import Config

from jupyterlab_muse import proxy, relay, upstream
from jupyterlab_muse.keys import Keys
from jupyterlab_muse.models import Models
from jupyterlab_muse.policy import MUSE
from jupyterlab_muse.providers import Provider

KEY = "key-of-the-provider"
TOKEN = "token-of-jupyter"
MESSAGES = "models/anthropic/v1/messages"
GENERATE = "models/gemini/v1/models/gemini-7.1-x:streamGenerateContent"


class Reader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return action == "read"


def listen(application):
    socket, port = bind_unused_port()
    server = HTTPServer(application)
    server.add_socket(socket)
    return server, f"http://127.0.0.1:{port}"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `test(page, provider)`, with the provider answering by `answer(handler)`."""
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))

    async def main(test, answer, settings, authorizer):
        provider = SimpleNamespace(requests=[], left=asyncio.Event())

        class Handler(web.RequestHandler):
            async def get(self):
                provider.requests.append(self.request)
                await answer(self)

            post = connect = get
            SUPPORTED_METHODS = ("GET", "POST", "CONNECT")

            def on_connection_close(self):
                provider.left.set()

        backend, provider.url = listen(web.Application(default_handler_class=Handler))
        setup = settings(provider.url) if settings else Provider(KEY, f"{provider.url}/base")
        config = Config(ServerApp={"base_url": "/user/ada/", "root_dir": str(tmp_path)})
        config.IdentityProvider.token = TOKEN
        if authorizer:
            config.ServerApp.authorizer_class = authorizer
        app = ServerApp(config=config)
        monkeypatch.setattr(app, "init_signal", lambda: None)
        app.initialize(argv=[], find_extensions=False, new_httpserver=False)
        routes = proxy.routes(Models(MUSE(), {"anthropic": setup, "gemini": setup}, Keys(tmp_path)))
        app.web_app.add_handlers(
            ".*$", [(f"/user/ada/muse/{path}", *rest) for path, *rest in routes]
        )
        log = []
        handler = logging.Handler()
        handler.emit = lambda record: log.append(handler.format(record))
        app.log.setLevel(logging.DEBUG)
        monkeypatch.setattr(app.log, "handlers", [handler])
        jupyter, url = listen(app.web_app)
        async with httpx2.AsyncClient(
            base_url=f"{url}/user/ada/muse/",
            headers={"authorization": f"token {TOKEN}"},
            trust_env=False,
            timeout=None,
        ) as page:
            await asyncio.wait_for(test(page, provider), 60)
        for server in (jupyter, backend):
            server.stop()
            await server.close_all_connections()
        assert log
        assert not re.search(f"{KEY}|Traceback", "\n".join(log))

    async def done(handler):
        handler.write("data: done\n\n")

    return lambda test, answer=done, settings=None, authorizer=None: asyncio.run(
        main(test, answer, settings, authorizer)
    )


def error_in(event):
    return json.loads(event.rpartition("data: ")[2])["error"]


def test_lists_endpoints_but_no_keys(run):
    async def test(page, provider):
        assert (await page.get("providers")).json() == [
            {"provider": name, "endpoint": f"{provider.url}/base"}
            for name in ("anthropic", "gemini")
        ]

    run(test)


def test_needs_a_login(run):
    async def test(page, provider):
        del page.headers["authorization"]
        for path in ("providers", "models/anthropic/v1/models"):
            assert (await page.get(path)).status_code == 403
        assert (await page.post(MESSAGES, json={})).status_code == 403
        assert provider.requests == []

    run(test)


def test_a_user_who_may_only_read_cannot_spend_tokens(run):
    async def test(page, provider):
        assert (await page.get("providers")).status_code == 200
        assert (await page.post(MESSAGES, json={})).status_code == 403
        assert provider.requests == []

    run(test, authorizer=Reader)


def test_forwards_only_the_paths_that_muse_uses(run):
    async def test(page, provider):
        for method, path in [
            ("GET", MESSAGES),
            ("GET", "models/anthropic/v1/files"),
            ("GET", "models/anthropic/v1/models%2F..%2Ffiles"),
            ("GET", "models/anthropic/v1/models%0A"),
            ("GET", "models/other/v1/models"),
            ("POST", f"{MESSAGES}/batches"),
            ("POST", "models/gemini/v1/messages"),
            ("POST", "models/gemini/v1/models/x:embedContent"),
            ("POST", "models/gemini/v1/models/..%2Ffiles%3F:streamGenerateContent"),
        ]:
            assert (await page.request(method, path, json={})).status_code == 404, path
        assert (await page.delete("models/anthropic/v1/models")).status_code == 405
        assert provider.requests == []

    run(test)


def test_adds_the_key_and_forwards_nothing_else_of_the_page(run):
    async def answer(handler):
        handler.set_header("Set-Cookie", "provider=1")
        handler.write("data: done\n\n")

    async def test(page, provider):
        headers = {"anthropic-version": "1", "anthropic-beta": "page", "x-goog-api-key": "page"}
        query = {"alt": "sse", "token": TOKEN, "key": "page"}
        for path in (MESSAGES, GENERATE):
            response = await page.post(path, json={}, headers=headers, params=query)
            assert response.text == "data: done\n\n"
            assert "provider" not in response.cookies
        claude, gemini = provider.requests
        assert claude.uri == "/base/v1/messages"
        assert claude.headers["authorization"] == f"Bearer {KEY}"
        assert claude.headers["anthropic-version"] == "1"
        assert gemini.uri == "/base/v1/models/gemini-7.1-x:streamGenerateContent?alt=sse"
        assert gemini.headers["x-goog-api-key"] == KEY
        for request in provider.requests:
            assert not re.search(f"{TOKEN}|page|username", str(request.headers))

    run(test, answer)


def test_follows_no_redirect_and_passes_none_on(run):
    async def answer(handler):
        handler.redirect("/elsewhere", status=307)

    async def test(page, provider):
        response = await page.post(MESSAGES, json={})
        assert (response.status_code, response.json()["error"]["code"]) == (400, 307)
        assert "location" not in response.headers
        assert len(provider.requests) == 1

    run(test, answer)


@pytest.mark.parametrize(("status", "relayed"), [(401, 400), (403, 400), (429, 429), (529, 529)])
def test_an_error_keeps_its_facts_but_not_the_key(run, status, relayed):
    async def answer(handler):
        handler.set_status(status, KEY)
        handler.set_header("Retry-After", "7")
        escaped = KEY.replace("-", "\\u002d")
        handler.write(f'{{"error": {{"type": "t", "message": "{KEY} or {escaped}"}}}}')

    async def test(page, provider):
        response = await page.post(MESSAGES, json={})
        assert response.status_code == relayed
        assert KEY not in response.reason_phrase
        assert response.json() == {
            "error": {
                "type": "t",
                "message": "[secret] or [secret]",
                "retry_after": "7",
                "code": status,
            }
        }

    run(test, answer)


def test_an_error_page_becomes_a_short_error(run):
    async def answer(handler):
        handler.set_status(502)
        handler.write(f"<html>{KEY}</html>")

    async def test(page, provider):
        response = await page.get("models/gemini/v1/models")
        assert response.json() == {"error": {"message": "502 Bad Gateway", "code": 502}}

    run(test, answer)


def test_masks_secrets_but_not_images_or_signed_thinking(run, monkeypatch):
    monkeypatch.setenv("WAREHOUSE_PASSWORD", 'say "friend"')
    picture = "AAA/AIza" + "A" * 35 + "+"
    kept = [
        {"type": "image", "source": {"type": "base64", "data": picture}},
        {"inlineData": {"data": picture}},
        {"type": "thinking", "thinking": "postgres://user:example@host", "signature": picture},
        {"type": "redacted_thinking", "data": picture},
        {"functionCall": {"args": {"type": ["a", 1.5, None]}}, "thoughtSignature": picture},
    ]

    async def test(page, provider):
        text = f'{KEY}, say "friend", {picture}, été 😀 \ud83d'
        body = json.dumps({"system": text, "messages": kept})
        for _ in range(2):
            await page.post(MESSAGES, content=body)
        first, second = (request.body for request in provider.requests)
        assert first == second
        masked = "[secret], [secret], AAA/[secret]+, été 😀 ?"
        assert json.loads(first) == {"system": masked, "messages": kept}
        assert (await page.post(MESSAGES, content="{")).status_code == 400
        assert len(provider.requests) == 2

    run(test)


def test_streams_each_event_as_it_comes_and_hangs_up_when_the_page_does(run):
    async def answer(handler):
        handler.write("data: first\n\n")
        await handler.flush()
        await asyncio.Event().wait()

    async def test(page, provider):
        async with page.stream("POST", MESSAGES, json={}) as response:
            assert response.headers["content-type"] == "text/event-stream"
            assert await anext(response.aiter_text()) == "data: first\n\n"
        await provider.left.wait()

    run(test, answer)


def test_hangs_up_when_the_page_leaves_before_the_first_byte(run):
    asked = asyncio.Event()

    async def answer(handler):
        asked.set()
        await asyncio.Event().wait()

    async def test(page, provider):
        request = asyncio.create_task(page.post(MESSAGES, json={}))
        await asked.wait()
        request.cancel()
        await provider.left.wait()

    run(test, answer)


def test_however_a_stream_is_split_no_key_passes_and_no_event_is_torn(run, monkeypatch):
    monkeypatch.setattr(relay, "KEEP_ALIVE", 0.002)
    stream = f"data: é {KEY}\r\n\r\nevent: error\ndata: {KEY}{KEY}\n\n".encode()
    cuts = random.Random(0)

    async def answer(handler):
        edges = [0, *sorted(cuts.sample(range(len(stream)), 6)), len(stream)]
        for start, end in pairwise(edges):
            handler.write(stream[start:end])
            await handler.flush()
            await asyncio.sleep(0.003)

    async def test(page, provider):
        for _ in range(15):
            events = re.findall(r".*?\r?\n\r?\n", (await page.post(GENERATE, json={})).text, re.S)
            assert [event for event in events if event != ": keep-alive\n\n"] == [
                "data: é [secret]\r\n\r\n",
                "event: error\ndata: [secret][secret]\n\n",
            ]

    run(test, answer)


@pytest.mark.parametrize(("path", "start"), [(MESSAGES, "event: error\n"), (GENERATE, "data: ")])
def test_keeps_a_waiting_request_alive_and_then_reports_its_error(run, monkeypatch, path, start):
    monkeypatch.setattr(relay, "KEEP_ALIVE", 0.01)
    seen = asyncio.Event()

    async def answer(handler):
        await seen.wait()
        handler.set_status(429)
        handler.write({"error": {"message": "Slow down"}})

    async def test(page, provider):
        text = ""
        async with page.stream("POST", path, json={}) as response:
            async for chunk in response.aiter_text():
                text += chunk
                seen.set()
        assert text.startswith(": keep-alive\n\n")
        assert text.replace(": keep-alive\n\n", "").startswith(start)
        assert error_in(text) == {"message": "Slow down", "code": 429}

    run(test, answer)


def test_gives_up_on_a_silent_provider(run, monkeypatch):
    monkeypatch.setattr(upstream, "SILENCE", 0.5)

    async def answer(handler):
        await asyncio.Event().wait()

    async def test(page, provider):
        error = error_in((await page.post(MESSAGES, json={})).text)
        assert (error["type"], error["message"]) == ("muse_unreachable", "it fell silent")

    run(test, answer)


def test_sends_nothing_with_unusable_settings(run):
    async def test(page, provider):
        assert (await page.post(MESSAGES, json={})).json()["error"]["message"] == "Correct it."
        assert provider.requests == []

    run(test, settings=lambda url: Provider(KEY, url, "Correct it."))


def behind_a_proxy(url):
    """The test's own server, under a name that does not count as local."""
    return Provider(KEY, url.replace("http://127.0.0.1", "https://localhost."))


def use_as_proxy(monkeypatch, variable, url):
    for name in ("no_proxy", "all_proxy", "https_proxy", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv(variable, url)


def test_honours_https_proxy(run, monkeypatch):
    async def answer(handler):
        handler.set_status(403)

    async def test(page, provider):
        use_as_proxy(monkeypatch, "HTTPS_PROXY", provider.url)
        assert (await page.post(MESSAGES, json={})).json()["error"]["type"] == "muse_unreachable"
        [request] = provider.requests
        assert (request.method, request.uri[:10]) == ("CONNECT", "localhost.")
        assert KEY not in str(request.headers)

    run(test, answer, behind_a_proxy)


def test_explains_a_proxy_setting_that_cannot_be_used(run, monkeypatch):
    async def test(page, provider):
        use_as_proxy(monkeypatch, "HTTPS_PROXY", provider.url.replace("http", "gopher"))
        assert (
            "Correct HTTPS_PROXY" in (await page.post(MESSAGES, json={})).json()["error"]["message"]
        )

    run(test, settings=behind_a_proxy)


def test_reaches_a_local_server_directly_and_without_a_key(run, monkeypatch):
    async def test(page, provider):
        use_as_proxy(monkeypatch, "HTTP_PROXY", provider.url)
        await page.post(MESSAGES, json={})
        [request] = provider.requests
        # A request through a proxy names the whole URL.
        assert request.uri == "/v1/messages"
        assert "authorization" not in request.headers

    run(test, settings=lambda url: Provider("", url))
