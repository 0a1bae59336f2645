from python_kernel_helpers import files


def test_pages_join_up_to_the_whole_text(tmp_path):
    text = "é😀a" * 2000
    (tmp_path / "a.txt").write_text(text, "utf-8")
    pages, offset = [], 0
    while offset is not None:
        page = files.read_text(str(tmp_path / "a.txt"), offset, 100)
        pages.append(page["text"])
        offset = page["next"]
    assert len(pages) > 5
    assert "".join(pages) == text


def test_history_keeps_to_its_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "HISTORY_BUDGET", 25)
    for size in (8, 9, 10, 11):
        (tmp_path / "a.txt").write_text("x" * size)
        assert [file["name"] for file in files.snapshot(str(tmp_path))] == ["a.txt"]
    sizes = [path.stat().st_size for path in (tmp_path / "history/versions").iterdir()]
    assert len(sizes) == 2
    assert 11 in sizes


def test_a_spared_version_stays_and_a_huge_one_pushes_out_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "HISTORY_BUDGET", 25)
    for name, size in (("small", 9), ("mine", 40), ("huge", 50)):
        (tmp_path / name).write_text("x" * size)
    found = {file["name"]: file for file in files.snapshot(str(tmp_path))}
    files.spare(str(tmp_path), [found["mine"]["hash"]])
    files.retire(str(tmp_path), list(found))
    (tmp_path / "new").write_text("y")
    files.snapshot(str(tmp_path))
    assert files.bring_back(str(tmp_path), list(found.values())) == ["huge"]


def test_nothing_outside_the_run_is_retired(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "mine.txt").touch()
    files.retire(str(tmp_path / "run"), ["../mine.txt"])
    assert (tmp_path / "mine.txt").exists()


def test_a_version_comes_back_and_what_it_replaces_is_kept(tmp_path):
    report = tmp_path / "report.md"
    report.write_text("first")
    first = files.snapshot(str(tmp_path))
    report.write_text("second")
    assert files.bring_back(str(tmp_path), first) == []
    assert report.read_text() == "first"
    assert "second" in [path.read_text() for path in (tmp_path / "history/versions").iterdir()]
    assert files.bring_back(str(tmp_path), [{"name": "report.md", "hash": "0"}]) == ["report.md"]


def test_names_and_hashes_from_a_trace_stay_in_the_folder(tmp_path):
    run = tmp_path / "a.muse"
    run.mkdir()
    (run / "a.txt").write_text("run")
    [kept] = files.snapshot(str(run))
    outside = tmp_path / "mine.txt"
    for path in (outside, run / "trace.jsonl"):
        path.write_text("untouched")
    names = ["../mine.txt", str(outside), "../new.txt", "trace.jsonl", "."]
    asked = [{**kept, "name": name} for name in names]
    asked.append({"name": "b.txt", "hash": "../../../mine.txt"})
    assert files.bring_back(str(run), asked) == [*names, "b.txt"]
    assert outside.read_text() == (run / "trace.jsonl").read_text() == "untouched"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.muse", "mine.txt"]
