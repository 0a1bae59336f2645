import hashlib
import json

import pytest
from tornado.httpclient import HTTPClientError

from python_kernel_helpers import peeking
from python_kernel_helpers.peeking import peek


@pytest.fixture
def root(tmp_path):
    home = tmp_path / "root" / "sales"
    home.mkdir(parents=True)
    (home / "a.md").write_bytes("é\ntwo\n".encode())
    (home / "b.bin").write_bytes(b"\0\1")
    (home / ".env").write_text("A=1")
    (home.parent / "up.csv").write_text("x")
    (tmp_path / "outside.txt").write_text("x")
    return home.parent


def test_a_text_and_its_hash_follow_the_file(root):
    digest = hashlib.sha256("é\ntwo\n".encode()).hexdigest()[:32]
    assert peek(root, "sales", "a.md", "text") == {"content": "é\ntwo\n", "hash": digest}
    assert peek(root, "sales", "a.md", "hash") == {"hash": digest}
    (root / "sales" / "a.md").write_text("other")
    assert peek(root, "sales", "a.md", "hash") != {"hash": digest}
    assert peek(root, "sales", "../up.csv", "text")["content"] == "x"
    assert peek(root, "sales", "none.md", "text") == peek(root, "sales", "", "hash") == {}


@pytest.mark.parametrize(
    ("name", "problem"),
    [("../../outside.txt", "outside"), (".env", "hidden"), ("b.bin", "not a text file")],
)
def test_what_cannot_be_read_says_why(root, name, problem):
    assert problem in peek(root, "sales", name, "text")["problem"]


def test_what_lies_beyond_the_notebooks_folder_is_marked(root):
    (root / "sales" / "out.md").symlink_to(root.parent / "outside.txt")
    (root / "sales" / "env.md").symlink_to(".env")
    (root / "sales" / "same.md").symlink_to("a.md")
    (root / "linked").symlink_to("sales")
    for home in ("sales", "linked"):
        for name in ("../up.csv", "out.md", "env.md", "same.md", "a.md"):
            for what in ("start", "text", "image"):
                marked = peek(root, home, name, what).get("outside", False)
                assert marked == (name not in ("same.md", "a.md")), (home, name, what)


def test_a_hidden_folder_is_read_only_if_a_notebook_is_in_it(root):
    (root / ".private").mkdir()
    (root / ".private" / "notes").write_text("x")
    assert "hidden" in peek(root, ".private", "notes", "text")["problem"]
    (root / ".private" / "a.ipynb").write_text("{}")
    assert peek(root, ".private", "notes", "text")["content"] == "x"


def test_of_a_large_file_only_whole_lines_of_the_start_are_read(root, monkeypatch):
    monkeypatch.setattr(peeking, "LIMITS", {"text": 5, "start": 5})
    assert peek(root, "sales", "a.md", "start") == {"content": "é", "more": True}
    assert "too large" in peek(root, "sales", "a.md", "text")["problem"]


@pytest.fixture
def jp_server_config():
    return {"ServerApp": {"jpserver_extensions": {"jupyterlab_muse": True}}}


async def test_a_file_needs_a_login_and_is_masked(jp_fetch, jp_root_dir):
    (jp_root_dir / "a.txt").write_text("postgres://me:hunter2@db")
    path, params = ("muse", "run", "beside", "text", b"a.txt".hex()), {"folder": "a.muse"}
    answer = json.loads((await jp_fetch(*path, params=params)).body)
    assert answer["content"] == "postgres://me:[secret]@db"
    with pytest.raises(HTTPClientError) as refusal:
        await jp_fetch(*path, params=params, headers={"Authorization": "token x"})
    assert refusal.value.code == 403
