import json
import os
import subprocess
import sys

import pytest

from jupyterlab_muse.providers import Provider, take_providers

CLAUDE = "https://api.anthropic.com"
GEMINI = "https://generativelanguage.googleapis.com"
LOCAL = "http://localhost:8080"
GATEWAY = "https://gateway.invalid/claude"


@pytest.mark.parametrize(
    ("environ", "expected"),
    [
        ({}, {}),
        ({"MUSE_ANTHROPIC_API_KEY": " ", "GEMINI_API_KEY": ""}, {}),
        ({"ANTHROPIC_BASE_URL": CLAUDE}, {}),
        ({"MUSE_ANTHROPIC_API_KEY": " own\n"}, {"anthropic": Provider("own", CLAUDE)}),
        ({"MUSE_GEMINI_API_KEY": "own"}, {"gemini": Provider("own", GEMINI)}),
        ({"GOOGLE_API_KEY": "usual"}, {"gemini": Provider("usual", GEMINI)}),
        ({"MUSE_ANTHROPIC_BASE_URL": f"{LOCAL}/v1/"}, {"anthropic": Provider("", LOCAL)}),
        ({"ANTHROPIC_BASE_URL": LOCAL}, {"anthropic": Provider("", LOCAL)}),
        (
            {"MUSE_ANTHROPIC_API_KEY": "", "ANTHROPIC_API_KEY": "usual"},
            {"anthropic": Provider("usual", CLAUDE)},
        ),
        (
            {"MUSE_ANTHROPIC_API_KEY": "own", "MUSE_ANTHROPIC_BASE_URL": GATEWAY},
            {"anthropic": Provider("own", GATEWAY)},
        ),
        (
            {"ANTHROPIC_AUTH_TOKEN": "usual", "ANTHROPIC_BASE_URL": GATEWAY},
            {"anthropic": Provider("usual", GATEWAY)},
        ),
    ],
)
def test_reads_the_settings(environ, expected):
    assert take_providers(environ) == expected


def test_a_key_never_goes_to_an_endpoint_named_for_another():
    environ = {"ANTHROPIC_API_KEY": "usual", "MUSE_ANTHROPIC_BASE_URL": LOCAL}
    assert take_providers(environ) == {"anthropic": Provider("", LOCAL)}
    environ = {"MUSE_GEMINI_API_KEY": "own", "GOOGLE_GEMINI_BASE_URL": GATEWAY}
    assert take_providers(environ) == {"gemini": Provider("own", GEMINI)}


def test_removes_only_its_own_keys():
    usual = {"ANTHROPIC_API_KEY": "a", "GEMINI_API_KEY": "b", "MUSE_GEMINI_BASE_URL": "nonsense"}
    environ = {**usual, "MUSE_ANTHROPIC_API_KEY": "c", "MUSE_GEMINI_API_KEY": "d"}
    take_providers(environ)
    assert environ == usual


@pytest.mark.parametrize(
    "url",
    [
        "localhost:8080",
        "ftp://host.invalid",
        "http://",
        "http://localhost:port",
        "https://me:hunter2@host.invalid",
        "https://host.invalid/?key=hunter2",
    ],
)
def test_a_bad_address_is_explained_and_not_repeated(url):
    provider = take_providers({"MUSE_GEMINI_BASE_URL": url})["gemini"]
    assert provider.problem.startswith("MUSE_GEMINI_BASE_URL must be an address")
    assert "hunter2" not in repr(provider)


@pytest.mark.parametrize("key", ["“hunter2”", "hunter2\nmore"])
def test_a_badly_pasted_key_is_explained_and_not_repeated(key):
    provider = take_providers({"ANTHROPIC_API_KEY": key})["anthropic"]
    assert provider.problem.startswith("ANTHROPIC_API_KEY holds a character")
    assert "hunter2" not in repr(provider)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_key_leaves_the_process_listing_and_reaches_no_child():
    code = """
import json, os, subprocess
from jupyterlab_muse.providers import take_providers
listing = lambda: open("/proc/self/environ").read()
before = listing()
key = take_providers(os.environ)["anthropic"].key
print(json.dumps([key, before, listing(), subprocess.check_output("env", text=True)]))
"""
    environ = {"MUSE_ANTHROPIC_API_KEY": "hunter2", "PATH": os.environ["PATH"], "NEXT": "kept"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environ)
    key, before, after, child = json.loads(output)
    assert key == "hunter2"
    assert "hunter2" in before
    assert "hunter2" not in after + child
    assert "MUSE_ANTHROPIC_API_KEY" not in child
    assert "NEXT=kept" in child
