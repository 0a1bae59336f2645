import os
import subprocess
import sys

import pytest

MAIN = "import sys; from jupyterlab_muse.command import main; sys.exit(main())"


def muse(folder, node):
    """Runs the command with a shell script in Node's place."""
    (folder / "node").write_text(f"#!/bin/sh\n{node}\n")
    (folder / "node").chmod(0o755)
    command = [sys.executable, "-c", MAIN, "check", "a b.ipynb"]
    env = {**os.environ, "PATH": str(folder)}
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("version", ["v8.17.0", "v18.20.4", "v20.9.0", "v20.18.3"])
def test_an_old_node_is_named(tmp_path, version):
    done = muse(tmp_path, f"echo {version}")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"needs Node.js 20.19 or newer, and {tmp_path / 'node'} is {version}." in done.stderr


def test_a_node_that_does_not_start_is_named(tmp_path):
    done = muse(tmp_path, "echo 'GLIBC_2.28 not found' >&2; exit 1")
    assert done.returncode == 2
    assert "does not start (GLIBC_2.28 not found)" in done.stderr


@pytest.mark.parametrize("version", ["v20.19.0", "v22.0.0", "v100.1.0-nightly1"])
def test_a_new_node_gets_the_arguments_and_gives_the_status(tmp_path, version):
    done = muse(tmp_path, f'[ "$1" = --version ] && echo {version} && exit; echo "$2|$3"; exit 1')
    assert (done.returncode, done.stdout, done.stderr) == (1, "check|a b.ipynb\n", "")
