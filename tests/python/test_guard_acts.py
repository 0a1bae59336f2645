import pytest

from python_kernel_helpers.guard_acts import Act, Bounds


@pytest.fixture
def bounds(tmp_path, monkeypatch):
    """A project and a home that both lie in the temporary folder. No file is touched."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Bounds("a.muse", ["data/in.csv", "credentials.json"])


@pytest.mark.parametrize(
    ("doing", "target", "kind"),
    [
        ("write", "a.muse/deep/x.csv", None),
        ("write", "a.muse/../x.csv", "write"),
        ("write", "a.muse2/x.csv", "write"),
        ("write", "../scratch.csv", None),
        ("write", "../home/x.csv", "write"),
        ("write", "../home/.bashrc", "write"),
        ("write", "../home/.cache/matplotlib/fonts.json", None),
        ("write", "__pycache__/x.pyc", None),
        ("write", ".git/config", "write"),
        ("write", "s3://bucket/x.csv", "network"),
        ("delete", "data/other.csv", "delete"),
        ("read", "../home/other.csv", None),
        ("read", "credentials.json", None),
        ("read", ".env", "credentials"),
        ("read", ".env.example", None),
        ("read", ".env/lib/x.py", None),
        ("read", "../home/.ssh/key", "credentials"),
        ("read", "sqlite:///x.db", None),
        ("secret", "TOKENIZERS_PARALLELISM", None),
        ("secret", "DB_PASSWORD", "secret"),
        ("process", "/env/bin/python -m pip -q install x", "install"),
        ("process", "pip list", "process"),
        ("process", "pip install x && rm y", "process"),
    ],
)
def test_what_needs_approval(bounds, doing, target, kind):
    act = bounds.act(doing, target)
    assert (act and act.kind) == kind


@pytest.mark.parametrize("name", ["data/in.csv", "data", "..", "a.muse", "a.muse/history/x"])
def test_no_approval_reaches_an_input_or_the_record(bounds, name):
    with pytest.raises(PermissionError):
        bounds.act("delete", name)


@pytest.mark.parametrize(
    ("approved", "done", "covered"),
    [
        (("process", "pip list"), ("process", "/env/bin/python3.11 -m pip list"), True),
        (("process", "ls {folder}"), ("process", "/bin/sh -c ls data"), True),
        (("process", "ls"), ("process", "rm x"), False),
        (("process", ""), ("install", "x"), False),
        (("install", "x"), ("install", "/env x"), True),
        (("install", "x"), ("install", "y"), False),
        (("write", "/a/b"), ("write", "/a/b/c"), False),
        (("write", "/a/"), ("write", "/a/b"), True),
        (("write", "/a/"), ("write", "/ab"), False),
        (("write", "/a/b"), ("delete", "/a/b"), False),
        (("delete", "/a"), ("delete", "/a/b"), True),
        (("network", "one.example"), ("network", "two.example"), False),
    ],
)
def test_what_an_approval_covers(approved, done, covered):
    assert Act(*approved).covers(Act(*done)) == covered
