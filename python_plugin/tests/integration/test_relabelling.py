from benchmarks.builds import relabel


def test_changed_label_parses_nothing_and_writes_only_changed_comments(tmp_path):
    found = relabel(tmp_path, models=8)
    assert found.parsed == 0
    assert found.written == found.changed > 0
    assert found.kept > 0
