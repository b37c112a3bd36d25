"""Marking the sample, its running accuracy, and the download."""

import csv

import pytest
from playwright.sync_api import expect

from support.manifests import PII, Estate


def copies(total, expression="ssn"):
    estate = Estate().source("t", ssn=PII)
    for number in range(total):
        estate.model(f"m{number}", f"select {expression} from raw.t")
    return estate


@pytest.fixture(autouse=True)
def forget_marks(reader):
    yield
    reader.page.evaluate("localStorage.clear()")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download verdicts").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_seed_decides_the_sample(reader):
    def drawn(seed):
        page = reader.open(reader.report(copies(30), "--sample", 5, "--seed", seed), "review")
        return page.locator("#picker option").all_text_contents()

    first = drawn(1)
    assert len(first) == 5
    assert first == drawn(1) != drawn(2)


def test_accuracy_runs_against_the_target_by_keyboard(reader):
    page = reader.open(reader.report(copies(20)), "review")
    assert reader.texts("pre, tbody tr") == [
        "ssn PII Raw raw.t.ssn · copied",
        "select ssn from raw.t",
    ]
    score = page.locator(".score")
    page.locator("[value=wrong]").press("Space")
    expect(score).to_contain_text("0%Below the 95% target so far 0 right, 1 wrong, 19 to go")
    for number in range(2, 21):
        page.locator("#next").press("Enter")
        expect(page.locator("#picker option:checked")).to_contain_text(f"{number}. ")
        page.locator("[value=right]").press("Space")
    expect(score).to_contain_text("95%Meets the 95% target 19 right, 1 wrong, 0 to go")
    page.locator("[value=right]").press("Space")
    expect(score).to_contain_text("94.7%Below the 95% target so far")


def test_mark_lasts_until_the_table_changes(reader):
    page = reader.open(reader.report(copies(1)), "review")
    page.locator("[value=right]").click()
    reader.open(reader.report(copies(1)), "review")
    expect(page.locator(".score")).to_contain_text("1 right, 0 wrong, 0 to go")
    reader.open(reader.report(copies(1, "md5(ssn) as ssn")), "review")
    expect(page.locator(".score")).to_contain_text("0 right, 0 wrong, 1 to go")


def test_download_holds_the_verdicts(reader):
    page = reader.open(reader.report(copies(2), "--seed", 7), "review")
    note = 'Zoë said "no", twice'
    page.locator("[value=wrong]").click()
    page.get_by_label("Note").fill(note)
    rows = [(row["verdict"], row["note"], row["labels"], row["seed"]) for row in downloaded(page)]
    assert rows == [("wrong", note, "ssn: PII", "7"), ("", "", "ssn: PII", "7")]


def test_formula_in_the_download_stays_text(reader):
    page = reader.open(reader.report(copies(1, 'ssn as "=1+1"')), "review")
    for note in ("=1+1", "+1", "-1", "@SUM(A1)", " =1"):
        page.get_by_label("Note").fill(note)
        (row,) = downloaded(page)
        assert (row["note"], row["labels"]) == (f"'{note}", "'=1+1: PII")
