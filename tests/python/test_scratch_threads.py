import subprocess
import sys

SCRIPT = """
import threading, zmq
from python_kernel_helpers.scratch_threads import belongings
held = threading.local()
frame = zmq.Frame(bytes(2**20), copy=False)
print(threading.active_count(), held in belongings()[0])
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(threading.active_count(), held in belongings()[0])
"""


def test_the_heap_is_searched_for_a_notebooks_thread_but_not_for_zmqs():
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert said.splitlines() == ["2 False", "3 True"]
