"""The policy and a user's own key, in a real Jupyter server whose root is the home folder."""

import asyncio
import json
import logging
import os
import random
import stat
import sys
from types import SimpleNamespace

import httpx2
import pytest
from jupyter_server.serverapp import ServerApp
from test_proxy import MESSAGES, TOKEN, Reader, listen
from tornado import web
from traitlets.config import Config

from jupyterlab_muse.extension import load

OWN = "Own-7f3a9c1e5b2d"
ADMIN = "Admin-4d8e2b6f0a1c"
INHERITED = "Inherited-9b5c3e7a1d"
FILE = "data/muse-keys/anthropic/credentials.json"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `test(page, provider)`. `policy` and `environ` are functions of the provider's URL."""
    for name in list(os.environ):
        if any(word in name for word in ("ANTHROPIC", "GEMINI", "GOOGLE", "JUPYTERHUB")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    (tmp_path / "admin.key").write_text(f"{ADMIN}\n")

    async def main(test, policy=None, environ=None, **server):
        provider = SimpleNamespace(seen=[], bodies=[])

        class Handler(web.RequestHandler):
            def get(self):
                key = self.request.headers.get("authorization", "").removeprefix("Bearer ")
                provider.seen.append((self.request.path.split("/")[1], key))
                provider.bodies.append(self.request.body.decode())
                if self.request.path.startswith("/quoting/"):
                    self.set_status(401)
                    forms = f"{key[:8]}****{key[-6:]}, ...{key[-4:]}, {key[:9]}… Ask... again."
                    self.finish({"error": {"message": forms}})
                    return
                self.write({"data": [{"id": "small-1"}, {"id": "large-1"}]})

            post = get

        backend, provider.url = listen(web.Application(default_handler_class=Handler))
        for name, value in (environ(provider.url) if environ else {}).items():
            monkeypatch.setenv(name, value)
        app = ServerApp(
            config=Config(
                ServerApp={"base_url": "/user/ada/", "root_dir": str(tmp_path), **server},
                IdentityProvider={"token": TOKEN},
                ContentsManager={"allow_hidden": True},
                MUSE=policy(provider.url) if policy else {},
            )
        )
        monkeypatch.setattr(app, "init_signal", lambda: None)
        app.initialize(argv=[], find_extensions=False, new_httpserver=False)
        told = []
        handler = logging.Handler()
        handler.emit = lambda record: told.append(handler.format(record))
        app.log.setLevel(logging.DEBUG)
        monkeypatch.setattr(app.log, "handlers", [handler])
        load(app)
        jupyter, url = listen(app.web_app)

        async def note(response):
            told.append(f"{response.headers} {(await response.aread()).decode()}")

        async with httpx2.AsyncClient(
            base_url=f"{url}/user/ada/muse/",
            headers={"authorization": f"token {TOKEN}"},
            event_hooks={"response": [note]},
            trust_env=False,
            timeout=None,
        ) as page:
            await asyncio.wait_for(test(page, provider), 60)
        for each in (jupyter, backend):
            each.stop()
            await each.close_all_connections()
        everything = "\n".join(told)
        for key in (OWN, ADMIN, INHERITED):
            assert key[:8] not in everything
            assert key[-6:] not in everything

    return lambda *arguments, **named: asyncio.run(main(*arguments, **named))


def give(page, address, key=OWN, name="anthropic"):
    return page.put(f"setup/{name}", json={"key": key, "address": address})


async def ask(page, provider, model="small-1", **params):
    """The first part of the path that the provider was asked at, and the key. Or the refusal."""
    before = len(provider.seen)
    response = await page.post(MESSAGES, json={"model": model}, params=params)
    if response.is_success:
        return provider.seen[before]
    assert len(provider.seen) == before
    return response.json()["error"]["message"]


async def sources(page):
    [claude, _] = (await page.get("setup")).json()["providers"]
    return [each["source"] for each in claude["sources"]]


def inherited(url):
    return {"MUSE_ANTHROPIC_API_KEY": INHERITED, "MUSE_ANTHROPIC_BASE_URL": f"{url}/env"}


@pytest.fixture
def administered(tmp_path):
    entry = {"key_file": str(tmp_path / "admin.key")}
    return lambda **more: (
        lambda url: {"providers": {"anthropic": {**entry, "endpoint": f"{url}/admin"}}, **more}
    )


def test_a_key_is_used_masked_and_removed_with_no_restart(run, tmp_path):
    async def test(page, provider):
        assert await ask(page, provider) == ("env", INHERITED)
        assert (await give(page, f" {provider.url}/own/v1/", f" {OWN}\n")).is_success
        assert await sources(page) == ["user", "environment"]
        assert await ask(page, provider) == ("own", OWN)
        assert OWN not in str(os.environ)
        if sys.platform != "win32":
            assert stat.S_IMODE((tmp_path / FILE).stat().st_mode) == 0o600

        assert (await page.delete("setup/anthropic")).is_success
        assert not [path for path in (tmp_path / "data/muse-keys").rglob("*") if path.is_file()]
        assert await ask(page, provider, f"a cell printed {OWN}") == ("env", INHERITED)
        assert json.loads(provider.bodies[-1]) == {"model": "a cell printed [secret]"}

    run(test, environ=inherited)


def test_a_key_goes_only_to_the_address_that_it_came_with(run):
    async def test(page, provider):
        chance = random.Random(6)
        expected = ("env", INHERITED)
        for step in range(60):
            place = chance.choice(["env", "one", "two"])
            key = chance.choice(["", f"{OWN}{step}"])
            action = chance.choice(["give", "give", "remove", "slip"])
            if action == "give":
                assert (await give(page, f"{provider.url}/{place}", key)).is_success
                expected = (place, key)
            elif action == "remove":
                await page.delete("setup/anthropic")
                expected = ("env", INHERITED)
            else:
                assert not (await give(page, f"{provider.url}/{place}?", key)).is_success
            assert await ask(page, provider) == expected

    run(test, environ=inherited)


def test_nothing_is_sent_to_another_address_than_the_page_expects(run):
    async def test(page, provider):
        agreed = f"{provider.url}/own"
        await give(page, agreed, "")
        assert await ask(page, provider, endpoint=agreed) == ("own", "")
        await page.delete("setup/anthropic")
        assert "address has changed" in await ask(page, provider, endpoint=agreed)

    run(test, environ=inherited)


def test_a_key_that_a_gateway_quotes_in_part_is_masked(run):
    async def test(page, provider):
        await give(page, f"{provider.url}/quoting")
        error = (await page.post(MESSAGES, json={})).json()["error"]
        assert error["message"] == "[secret], [secret], [secret] Ask... again."

    run(test)


def test_bad_input_is_explained_and_leaves_the_saved_key(run, tmp_path):
    async def test(page, provider):
        url = f"{provider.url}/own"
        await give(page, url)
        for address, key, cause in [
            (OWN, "", "must be an address"),
            (f"{url}?key={OWN}", "", "must be an address"),
            (url.replace("//", f"//me:{OWN}@"), "", "must be an address"),
            (f"{url}/{OWN}", OWN, "may not hold the key"),
            (url, f"“{OWN}”", "curly quote"),
            (url, f"{OWN}\n{OWN}", "line break"),
            (url, f"Bearer {OWN}", "the key alone"),
            (url, url, "the key alone"),
            ("", " ", "Enter a key"),
            (url, [OWN], "must hold a key"),
        ]:
            assert cause in (await give(page, address, key)).json()["message"]
        assert (await page.put("setup/anthropic", content=f'{{"key": "{OWN}')).status_code == 400
        assert await ask(page, provider) == ("own", OWN)

        (tmp_path / FILE).write_text("{")
        assert "saved key cannot be read" in await ask(page, provider)

    run(test, environ=inherited)


@pytest.mark.parametrize("manager", ["AsyncLargeFileManager", "LargeFileManager"])
def test_jupyter_does_not_serve_a_key_from_its_root(run, administered, tmp_path, manager):
    async def test(page, provider):
        await give(page, "")
        (tmp_path / "link.json").symlink_to(tmp_path / FILE)
        (tmp_path / "notes.txt").write_text("plain")
        for path in (FILE, "admin.key", "link.json"):
            for route in ("api/contents", "files"):
                assert (await page.get(f"../{route}/{path}")).status_code == 403, (route, path)
            beside = await page.get(f"run/beside/image/{path.encode().hex()}?folder=a.muse")
            assert beside.json() == {"problem": "holds a key"}
        for path in (FILE, "data/muse-keys", "data", "admin.key"):
            copied = await page.post("../api/contents", json={"copy_from": path})
            moved = await page.patch(f"../api/contents/{path}", json={"path": "moved"})
            assert (copied.status_code, moved.status_code) == (403, 403), path
        model = {"type": "file", "format": "text", "content": "{}"}
        assert (await page.put(f"../api/contents/{FILE}", json=model)).status_code == 403
        assert await ask(page, provider) == ("admin", OWN)

        names = {each["name"] for each in (await page.get("../api/contents")).json()["content"]}
        assert names & {"notes.txt", "data", "admin.key", "link.json"} == {"notes.txt", "data"}
        assert (await page.get("../files/notes.txt")).text == "plain"
        assert (await page.post("../api/contents", json={"copy_from": "notes.txt"})).is_success
        assert (await page.patch("../api/contents/notes.txt", json={"path": "a.txt"})).is_success

    module = "jupyter_server.services.contents.largefilemanager"
    run(test, administered(), contents_manager_class=f"{module}.{manager}")


def test_only_a_signed_in_user_who_may_write_changes_a_key(run, tmp_path):
    async def test(page, provider):
        assert (await give(page, provider.url)).status_code == 403
        assert (await page.delete("setup/anthropic")).status_code == 403
        del page.headers["authorization"]
        page.cookies.clear()
        for path in ("setup", "policy"):
            assert (await page.get(path)).status_code == 403
        assert not (tmp_path / FILE).exists()

    run(test, authorizer_class=Reader)


def test_runs_are_kept_where_jupyters_secret_cannot_be(run, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/notebook_secret").symlink_to(tmp_path / "absent/secret")

    async def test(page, provider):
        trace = "run/trace?folder=a.muse&writer=me&from=0"
        assert (await page.post(trace, content='{"seq":0}')).is_success
        about, *lines = (await page.get(trace)).text.splitlines()
        assert (len(lines), json.loads(about)["foreign"]) == (1, None)

    run(test)


def test_the_listed_endpoints_are_the_only_ones(run, administered, tmp_path):
    async def test(page, provider):
        assert await sources(page) == ["administrator"]
        assert await ask(page, provider) == ("admin", ADMIN)
        for key in ("", OWN):
            refusal = (await give(page, f"{provider.url}/own", key)).json()["message"]
            assert "allows requests only to" in refusal
        assert "does not allow" in (await give(page, provider.url, name="gemini")).text
        assert (await give(page, "")).is_success
        assert await ask(page, provider) == ("admin", OWN)

        (tmp_path / FILE).write_text(json.dumps({"key": OWN, "endpoint": f"{provider.url}/own"}))
        assert await ask(page, provider) == ("admin", ADMIN)
        (tmp_path / "admin.key").write_text(f"{ADMIN}-new")
        assert await ask(page, provider) == ("admin", f"{ADMIN}-new")
        (tmp_path / "admin.key").unlink()
        assert "key file cannot be read" in await ask(page, provider)

    run(test, administered(), inherited)


def test_a_listed_gateway_takes_the_key_that_the_environment_has_for_it(run):
    async def test(page, provider):
        assert await ask(page, provider) == ("env", INHERITED)

    run(test, lambda url: {"providers": {"anthropic": {"endpoint": f"{url}/env"}}}, inherited)


def test_forbidden_keys_are_refused_and_earlier_ones_are_not_used(run, administered):
    async def before(page, provider):
        assert (await give(page, provider.url)).is_success

    async def test(page, provider):
        assert "does not allow" in (await give(page, "")).json()["message"]
        assert await sources(page) == ["administrator"]
        assert await ask(page, provider) == ("admin", ADMIN)

    async def with_no_provider(page, provider):
        assert (await page.get("providers")).json() == []
        assert "Set up a model" in await ask(page, provider)

    run(before)
    run(test, administered(allow_user_keys=False), inherited)
    run(with_no_provider, lambda url: {"allow_user_keys": False}, inherited)


def test_the_allowed_models_bind_every_key(run):
    async def test(page, provider):
        for expected in [("env", INHERITED), ("own", OWN)]:
            listed = await page.get("models/anthropic/v1/models")
            assert listed.json()["data"] == [{"id": "small-1"}]
            assert await ask(page, provider) == expected
            assert "does not allow" in await ask(page, provider, "large-1")
            await give(page, f"{provider.url}/own")

    run(test, lambda url: {"allowed_models": ["small-*"]}, inherited)


def test_the_hub_gets_its_token_and_never_a_key_of_the_user(run):
    async def test(page, provider):
        assert (await page.get("providers")).json()[0]["hub"]
        assert await ask(page, provider) == ("hub", INHERITED)
        await give(page, "")
        assert await ask(page, provider) == ("real", OWN)

    run(
        test,
        lambda url: {
            "providers": {"anthropic": {"endpoint": f"{url}/real"}},
            "hub_service": f"{url}/hub/",
        },
        lambda url: {"JUPYTERHUB_API_TOKEN": INHERITED},
    )


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"allow_user_key": False}, "allow_user_key is not a setting"),
        ({"required_approvals": ["cells"]}, "'cell'"),
        ({"providers": {"claude": {}}}, "only anthropic and gemini"),
        ({"providers": {"gemini": {"key": ADMIN}}}, "A key belongs in a file"),
        ({"providers": {"gemini": ADMIN}}, "providers"),
        ({"providers": {"gemini": {"endpoint": f"localhost?key={ADMIN}"}}}, "must be an address"),
        ({"hub_service": "http://127.0.0.1"}, "needs MUSE.providers"),
    ],
)
def test_a_slip_in_the_policy_allows_nothing(run, policy, cause):
    async def test(page, provider):
        for response in [await page.get("policy"), await page.post(MESSAGES, json={})]:
            assert response.status_code == 422
            assert cause in response.json()["message"]
        assert provider.seen == []

    run(test, lambda url: policy, inherited)
