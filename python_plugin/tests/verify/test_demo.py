import json

from verify.entries import verify


def test_demo_gives_no_false_alarm(bank, tmp_path):
    output = bank.copy(tmp_path).dbt("--format", "json", entry=(verify,)).output
    found = json.loads(output)
    assert (found["status"], found["unread"]) == ("clean", [])
    assert found["checked"]["columns"] > 50
    assert found["checked"]["origins"] > 5
