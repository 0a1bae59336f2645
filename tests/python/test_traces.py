import json

import pytest
from tornado.httpclient import HTTPClientError

from jupyterlab_muse import traces
from jupyterlab_muse.traces import Conflict, Stray, Trace


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path / "a.muse", lambda data: data, b"secret")


def events(*values):
    return [json.dumps({"value": value}) for value in values]


def values(lines):
    return [json.loads(line)["value"] for line in lines.split(b"\n")[:-1]]


def test_one_writer_at_a_time(trace):
    trace.append("one", 0, events(1))
    with pytest.raises(Conflict):
        trace.append("two", 1, events(2))
    trace.release("two")
    assert trace.leased
    trace.release("one")
    trace.append("two", 1, events(2))
    assert values(trace.read(0)) == [1, 2]


def test_a_writer_whose_lease_lapsed_cannot_write_over_another(trace, monkeypatch):
    monkeypatch.setattr(traces, "LEASE_SECONDS", 0)
    trace.append("one", 0, events(1))
    trace.append("two", 1, events(2))
    with pytest.raises(Conflict):
        trace.append("one", 1, events(3))
    assert values(trace.read(1)) == [2]


def test_any_text_stays_one_line(trace):
    texts = ["a\u2028b\x85\r\n\x0b", "\ud83d", "é😀"]
    trace.append("one", 0, events(*texts))
    assert values(trace.read(0)) == texts


@pytest.mark.parametrize("link", ["a.muse", "a.muse/blobs"])
def test_nothing_is_written_through_a_link(trace, tmp_path, link):
    (tmp_path / "other").mkdir()
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / "other")
    with pytest.raises(Stray):
        trace.put("one", "blobs/a", "1")
    assert list((tmp_path / "other").iterdir()) == []


@pytest.fixture
def jp_server_config():
    return {"ServerApp": {"jpserver_extensions": {"jupyterlab_muse": True}}}


@pytest.mark.parametrize("folder", ["../a.muse", "/a.muse", "a/../../a.muse", "plain"])
async def test_only_run_folders_under_the_root_are_served(jp_fetch, folder):
    with pytest.raises(HTTPClientError) as refusal:
        await jp_fetch("muse", "run", "trace", params={"folder": folder, "from": 0})
    assert refusal.value.code == 400


async def test_a_run_needs_a_login(jp_fetch):
    params = {"folder": "a.muse", "from": 0}
    empty = await jp_fetch("muse", "run", "trace", params=params)
    assert json.loads(empty.body) == {"leased": False, "foreign": None}
    with pytest.raises(HTTPClientError) as refusal:
        await jp_fetch("muse", "run", "trace", params=params, headers={"Authorization": "token x"})
    assert refusal.value.code == 403


async def test_a_folder_that_cannot_be_written_is_reported(jp_fetch, jp_root_dir):
    (jp_root_dir / "a.muse").touch()
    params = {"folder": "a.muse", "from": 0, "writer": "one"}
    with pytest.raises(HTTPClientError) as refusal:
        await jp_fetch("muse", "run", "trace", params=params, method="POST", body=events(1)[0])
    assert refusal.value.code == 507
