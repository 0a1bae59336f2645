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


def test_nothing_outside_the_run_is_retired(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "mine.txt").touch()
    files.retire(str(tmp_path / "run"), ["../mine.txt"])
    assert (tmp_path / "mine.txt").exists()
