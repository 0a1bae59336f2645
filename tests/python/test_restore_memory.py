import contextlib
import os
import random
from multiprocessing import Pipe

import numpy as np
import pytest

from python_kernel_helpers import restore_memory
from python_kernel_helpers.restore_memory import Memory, lend
from python_kernel_helpers.scratch_fork import fork
from python_kernel_helpers.scratch_wire import Channel


@contextlib.contextmanager
def forked():
    ours, theirs = Pipe()
    if (pid := fork()) == 0:
        try:
            channel = Channel(theirs)
            pipe = channel.take()[1][0]
            while span := channel.receive():
                lend(pipe, span["address"], span["size"])
        finally:
            os._exit(0)
    theirs.close()
    with Channel(ours) as channel, contextlib.closing(Memory(channel, pid)) as memory:
        try:
            yield memory
        finally:
            channel.send({})
    os.waitpid(pid, 0)


@pytest.mark.parametrize("privileged", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_one_changed_byte_is_seen_whichever_fork_still_shares_its_page(
    seed, privileged, monkeypatch
):
    if not privileged:
        monkeypatch.setattr(restore_memory, "_frames", lambda pid, first, pages: bytes(8 * pages))
    chance = random.Random(seed)
    array = np.zeros(chance.randint(2**16, 2**23), "u1")[chance.randrange(5000) :]
    # The rest is never touched, so it has no pages.
    array[: chance.randrange(len(array))] = 7
    address, original = array.ctypes.data, array.copy()
    with forked() as earlier:
        assert earlier.is_same(address, len(array))
        for spot in (0, len(array) - 1, *chance.sample(range(len(array)), 4)):
            array[spot] += 1
            with forked() as later:
                assert later.is_same(address, len(array))
                assert not earlier.is_same(address, len(array))
            array[spot] -= 1
            assert earlier.is_same(address, len(array))
        array[:] = 1
        earlier.copy(address, memoryview(array))
    assert (array == original).all()
