import json
import random

from jupyterlab_muse.seals import Seal, foreign_part

MINE, THEIRS = b"mine", b"theirs"


def extended(secret, lines, count):
    events = [json.dumps({"at": len(lines) + n}).encode() for n in range(count)]
    return lines + Seal.after(secret, lines).over(events)[0]


def test_own_lines_stay_json_and_are_not_foreign():
    lines = extended(MINE, extended(MINE, b"", 2), 3)
    assert [sorted(json.loads(line)) for line in lines.splitlines()] == [["at", "seal"]] * 5
    assert foreign_part(MINE, lines) is None
    assert foreign_part(MINE, b"".join(lines.splitlines(keepends=True)[:3])) is None


def test_a_trace_that_changed_hands_is_foreign_up_to_the_last_change():
    sent = extended(THEIRS, b"", 3)
    taken_up = extended(MINE, sent, 2)
    assert foreign_part(MINE, sent)["lines"] == 3
    assert foreign_part(MINE, taken_up) == foreign_part(MINE, sent)
    assert foreign_part(THEIRS, taken_up)["lines"] == 5
    assert foreign_part(MINE, extended(THEIRS, taken_up, 1))["lines"] == 6
    assert foreign_part(b"another", sent)["mark"] != foreign_part(MINE, sent)["mark"]


def test_any_change_makes_every_line_foreign():
    chance = random.Random(6)
    lines = extended(MINE, extended(THEIRS, b"", 2), 4)
    for _ in range(300):
        changed = bytearray(lines)
        changed[chance.randrange(len(lines) - 1)] ^= chance.randrange(1, 128)
        assert foreign_part(MINE, bytes(changed))["lines"] == changed.count(b"\n")
