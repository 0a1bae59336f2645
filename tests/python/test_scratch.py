import json
import random
from unittest.mock import Mock

import pytest
from jupyter_server.auth import Authorizer
from tornado.httpclient import HTTPClientError

from python_kernel_helpers import scratch_store
from python_kernel_helpers.masking import masker
from python_kernel_helpers.scratch_copy import restore, save
from python_kernel_helpers.scratch_outputs import Outputs
from python_kernel_helpers.scratch_processes import room
from python_kernel_helpers.scratch_store import MOST_SNAPSHOTS, Gone, Snapshot, Store

MB = 2**20


@pytest.mark.parametrize(
    "files",
    [
        {
            "self/cgroup": "0::/pod/app",
            "pod/app/memory.max": "max",
            "pod/memory.max": 500 * MB,
            "pod/memory.current": 400 * MB,
            "pod/memory.stat": f"anon 1\ninactive_file {60 * MB}\nactive_file {40 * MB}",
        },
        {
            "self/cgroup": "5:cpu:/other\n4:memory:/docker/unseen",
            "memory/memory.limit_in_bytes": 500 * MB,
            "memory/memory.usage_in_bytes": 400 * MB,
            "memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {100 * MB}",
        },
    ],
)
def test_a_container_limits_the_room_and_its_cache_counts_as_free(tmp_path, files):
    for name, text in {
        "meminfo": "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB",
        **files,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert room(str(tmp_path), str(tmp_path)) == (500 * MB, 200 * MB)


def stored(budget, count, scored=()):
    """Snapshots of a megabyte each."""
    store = Store(kernel=0, budget=budget)
    for n in range(count):
        state = {"saved": {"x": {"size": MB}}, "scored": n in scored}
        store.add(Snapshot({"id": n, "takenAt": n, "rebuilt": False}, state, None))
    return store


def trimmed(store):
    while store.trim():
        pass
    return [snapshot.public["id"] for snapshot in store.all()]


def test_eviction_spares_the_newest_then_what_was_just_used_then_scores():
    store = stored(3 * MB, 6, scored=[0, 2])
    with store.using(1):
        pass
    assert trimmed(store) == [1, 2, 5]
    with pytest.raises(Gone), store.using(0):
        pass


def test_a_snapshot_is_not_evicted_under_a_running_check():
    store = stored(0, 3)
    with store.using(0):
        assert trimmed(store) == [0, 2]
    assert trimmed(store) == [2]


def test_snapshots_within_the_budget_go_when_they_are_many_or_memory_is_short(monkeypatch):
    store = stored(100 * MB, 20)
    assert len(trimmed(store)) == MOST_SNAPSHOTS
    monkeypatch.setattr(scratch_store, "room", lambda: (1000 * MB, 50 * MB))
    assert trimmed(store) == [19]


@pytest.mark.parametrize(("free", "held", "kept"), [(50, 300, []), (50, 1, [0]), (500, 300, [0])])
def test_the_newest_goes_only_if_that_ends_a_shortage(monkeypatch, free, held, kept):
    monkeypatch.setattr(scratch_store, "room", lambda: (1000 * MB, free * MB))
    monkeypatch.setattr(scratch_store, "own_memory", lambda pid: held * MB)
    store = stored(100 * MB, 1)
    [newest] = store.all()
    newest.channel, newest.state["pid"] = Mock(), 0
    with store.using(0):
        assert trimmed(store) == [0]
    assert trimmed(store) == kept


def test_once_the_time_is_up_only_small_variables_are_saved(tmp_path):
    values = {"words": [str(n) for n in range(100_000)], "few": [1]}
    saved = save(values, values, tmp_path, 100 * MB, seconds=0)
    assert saved["words"]["problem"] == "large"
    assert "file" in saved["few"]
    assert "file" in save(values, values, tmp_path, 100 * MB)["words"]


@pytest.mark.parametrize("seed", range(30))
def test_a_secret_is_masked_wherever_its_text_is_cut(seed):
    chance, secret = random.Random(seed), "Zq81-not-a-real-0ne"
    text = "".join(chance.choices([secret, "word ", "\n", "é"], k=chance.choice([40, 20_000])))
    sent = []
    outputs = Outputs(masker([secret]), sent.append)
    start = 0
    while start < len(text):
        end = start + chance.randint(1, len(text) // 20)
        outputs.add({"type": "stream", "content": {"name": "stdout", "text": text[start:end]}})
        outputs.flush()
        start = end
    outputs.finish()
    shown = ""
    for content in (event["output"]["content"] for event in sent):
        if content.get("name") != "stderr":
            shown = shown + content["text"] if "text" in content else ""
            assert secret[:3] not in shown[-len(content.get("text", "")) :]
    whole = text.replace(secret, "[secret]")
    assert shown == whole if len(text) < 100_000 else shown and whole.startswith(shown)


def test_what_holds_an_uncopyable_variable_is_named_too(tmp_path):
    numbers = (n for n in [1])
    values = {"numbers": numbers, "holder": [numbers], "fine": [1]}
    copied = {}
    problems = restore(save(values, ["holder", "fine"], tmp_path, MB), ["holder", "fine"], copied)
    assert copied == {"fine": [1]}
    assert "generator" in problems["holder"]


class Reader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return not (
            action == "execute" and resource == "kernels" and "reader" in handler.request.uri
        )


@pytest.fixture
def jp_server_config():
    return {
        "ServerApp": {"jpserver_extensions": {"jupyterlab_muse": True}, "authorizer_class": Reader}
    }


@pytest.mark.parametrize(
    ("kernel", "kind", "headers", "status"),
    [
        ("unknown", "list", {"Authorization": "token x"}, 403),
        ("reader", "list", {}, 403),
        ("unknown", "hold", {}, 400),
        ("unknown", "list", {}, 410),
    ],
)
async def test_the_relay_is_only_for_those_who_may_run_code_on_that_kernel(
    jp_fetch, kernel, kind, headers, status
):
    body = json.dumps({"kind": kind})
    with pytest.raises(HTTPClientError) as refusal:
        await jp_fetch("muse", "scratch", kernel, method="POST", body=body, headers=dict(headers))
    assert refusal.value.code == status
