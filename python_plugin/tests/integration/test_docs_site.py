"""What a person sees in the site that `dbt docs generate` makes."""

import pytest
from playwright.sync_api import expect

from support.browser import browse, find_chromium

ROWS = "column-details tr.column-row"
# Text that an ellipsis hides still counts as visible, so compare where the marker is drawn with
# every box that could clip it.
IS_DRAWN_WHOLE = """(row, marker) => {
    const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode, start = text.data.indexOf(marker);
        if (start < 0) continue;
        const range = document.createRange();
        range.setStart(text, start);
        range.setEnd(text, start + marker.length);
        const drawn = range.getBoundingClientRect();
        for (let box = text.parentElement; box; box = box.parentElement) {
            const style = getComputedStyle(box);
            if (style.overflowX === "visible") continue;
            const cut = style.textOverflow === "ellipsis" && box.scrollWidth > box.clientWidth;
            const lost = cut ? parseFloat(style.paddingRight) + parseFloat(style.fontSize) : 0;
            if (drawn.right > box.getBoundingClientRect().right - lost) return false;
        }
        return drawn.width > 0 && drawn.right <= innerWidth;
    }
    return false;
}"""


@pytest.fixture(scope="session")
def chromium():
    """Scoped like `bank`, so that a skip comes before the bank is built."""
    return find_chromium()


@pytest.fixture(scope="module")
def documented(chromium, bank, tmp_path_factory):
    project = bank.copy(tmp_path_factory.mktemp("docs"))
    project.clean()
    project.dbt("docs", "generate")
    return project


@pytest.fixture(scope="module")
def site(chromium, documented):
    with browse(chromium, documented.root / "target") as context:
        yield context


@pytest.fixture
def page(site):
    with site.new_page() as page:
        yield page


def open_model(page, name):
    page.goto(f"/#!/model/model.bank.{name}")
    page.locator(ROWS).first.wait_for()


def row_of(page, column):
    name = page.locator("td:first-child").get_by_text(column, exact=True)
    return page.locator(ROWS).filter(has=name)


@pytest.mark.parametrize(
    ("width", "model", "column", "text"),
    [
        (1920, "safe_customers", "ssn_hash", "[PII, hashed; from core.customers.ssn]"),
        (1920, "dim_customers", "national_id", "[PII; from core.customers.ssn]"),
        (1280, "safe_customers", "ssn_hash", "[PII, hashed; from core.customers.ssn]"),
        # dbt's own page would cut these off behind the description.
        (1280, "dim_customers", "email", "[PII, derived; from core.customers.email]"),
        (1280, "reg_report", "tax_id", "[PII; from core.customers.ssn]"),
    ],
)
def test_marker_shows_without_a_click(page, width, model, column, text):
    page.set_viewport_size({"width": width, "height": 900})
    open_model(page, model)
    assert row_of(page, column).evaluate(IS_DRAWN_WHOLE, text)


def test_description_and_marker_both_show_on_a_click(page):
    open_model(page, "reg_report")
    row_of(page, "tax_id").click()
    paragraph = page.locator("column-details p:visible", has_text="The holder's taxpayer number.")
    expect(paragraph).to_contain_text("[PII; from core.customers.ssn]")


def test_column_that_inherits_nothing_has_no_marker(page):
    open_model(page, "safe_customers")
    expect(row_of(page, "segment")).not_to_contain_text("[")


def test_meta_shows_on_a_click(page):
    open_model(page, "safe_customers")
    details = page.locator("column-details")
    texts = ("transformed_sensitive", "inherited_from", "social_security_number", '["GLBA"]')
    shown = [details.get_by_text(text, exact=True).filter(visible=True) for text in texts]
    assert not any(each.count() for each in shown)
    row_of(page, "ssn_hash").click()
    for each in shown:
        expect(each).to_have_count(1)


@pytest.mark.parametrize("model", ["dim_customers", "dim_cards", "stg_leads", "fct_transactions"])
def test_rows_are_the_warehouses_columns_once_each(page, documented, model):
    open_model(page, model)
    real = [name for name, *_ in documented.sql(f"describe {model}")]
    expect(page.locator(f"{ROWS} > td:first-child")).to_have_text(real)


def test_search_for_pii_finds_every_model_with_such_a_column(page, documented):
    """dbt docs searches the columns' descriptions, and lists the models that hold them."""
    open_model(page, "branch_stats")
    page.get_by_placeholder("Search for models").fill("PII")
    titles = page.locator(".search-result h4")
    expect(titles.get_by_text("safe_customers", exact=True)).to_be_visible()
    found = {text.split()[0] for text in titles.all_inner_texts() if text.split()[-1] == "model"}
    holders = {
        node["name"]
        for key, node in documented.artifact("dbt_inherit")["nodes"].items()
        if key.startswith("model.") and "PII" in node["meta"].get("classifications", ())
    }
    assert found == holders
    assert "branch_stats" not in found  # it only counts e-mails
