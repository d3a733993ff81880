"""The browser's store and the old addresses, on pages with no Python in them."""

import shutil
from urllib.parse import quote

import lab
import pytest
import website
from playwright.sync_api import expect

from airtime.site import returning

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not lab.CHROMIUM, reason="it needs Chromium")]
PAGE = """<!DOCTYPE html><meta charset="utf-8">
<main data-page="one"><section data-cell="sales"></section></main>
<script type="module">
import { openStore } from "./web/store.js";
import { offerEarlier } from "./web/earlier.js";
window.troubles = [];
window.store = await openStore({ onTrouble: (message) => troubles.push(message) });
await store.edits("one");
await offerEarlier(document.querySelector("main"));
</script>"""
REFUSED = "IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError'); }"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    for site in (folder, folder / "second"):
        shutil.copytree(returning.WEB, site / "web", ignore=shutil.ignore_patterns("node_modules"))
        for name in ("index", "one", "homework (1)", "50% & more#", "practice", "practice-2"):
            (site / f"{name}.html").write_text(PAGE, encoding="utf-8")
        returning.provide_for(site)
    return folder


def visit(context, host, name="one"):
    page = context.new_page()
    page.goto(f"{host.url}{name}.html")
    page.locator("#earlier").wait_for(state="attached")
    return page


def saved(page):
    """Waits for the writes, and says whether they all succeeded."""
    return page.evaluate(
        """async () => {
            const detail = [];
            dispatchEvent(new CustomEvent("airtime:reloading", { detail }));
            return detail[0];
        }"""
    )


def edit(page, text, cell="sales"):
    page.evaluate("([cell, text]) => store.keepEdit('one', cell, text, 'original')", [cell, text])
    return saved(page)


def edits(page):
    return {cell: it["text"] for cell, it in page.evaluate("store.edits('one')").items()}


def switch(page, key):
    page.evaluate("key => store.keepFile('current', `0:${key}`)", key)


def test_an_edit_stays_until_the_text_is_the_original_again(learner, host):
    page = visit(learner, host)
    for text in ("first", ""):
        edit(page, text)
    page = visit(learner, host)
    assert edits(page) == {"sales": ""}
    expect(page.locator("#earlier")).to_be_hidden()
    edit(page, "original")
    assert edits(visit(learner, host)) == {}


def test_two_sites_on_one_host_share_nothing_and_make_no_other_database(learner, host):
    page = visit(learner, host)
    edit(page, "mine")
    other = visit(learner, host, "second/one")
    assert (edits(other), other.evaluate("store.files()")) == ({}, [])
    assert {(it["name"], it["version"]) for it in page.evaluate("indexedDB.databases()")} == {
        (f"airtime {kind} {quote(website.SUB_PATH)}{site}", 1)
        for kind in ("progress", "edits")
        for site in ("", "second/")
    }


def test_text_that_no_cell_shows_is_listed_as_text_for_its_learner_only(learner, host):
    first, second = visit(learner, host), visit(learner, host)
    edit(first, "<b>first tab</b>")
    edit(second, "second tab")
    edit(second, "in a cell that has gone", cell="gone")
    page = visit(learner, host)
    assert edits(page)["sales"] == "second tab"
    expect(page.locator("#earlier pre")).to_have_text(
        ["<b>first tab</b>", "in a cell that has gone"]
    )
    switch(first, "b")
    expect(page.locator("#earlier pre")).to_have_count(0)


def test_a_switch_in_another_tab_does_not_give_away_what_is_on_screen(learner, host):
    first, second = visit(learner, host), visit(learner, host)
    first.evaluate("void store.onLearnerChange(key => window.heard = key)")
    switch(second, "b")
    first.wait_for_function("window.heard == 'b'")
    edit(first, "typed at that moment")
    assert edits(first) == {}
    switch(second, "")
    assert edits(second) == {"sales": "typed at that moment"}


def test_joined_records_keep_the_edits_of_both(learner, host):
    page = visit(learner, host)
    edit(page, "under the first name")
    switch(page, "b")
    edits(page)
    edit(page, "under the second", cell="scratch")
    switch(page, "c")
    page.evaluate(
        """new Promise(done => {
            store.onLearnerChange(done);
            store.keepFile("c/joined.note", '["b", ""]');
        })"""
    )
    assert edits(page) == {"sales": "under the first name", "scratch": "under the second"}


def test_a_refused_storage_is_said_and_the_page_goes_on(learner, host):
    learner.add_init_script(REFUSED)
    page = visit(learner, host)
    assert "could not save your work (SecurityError)" in page.evaluate("troubles[0]")
    page.evaluate("store.keepFile('000000-a.json', '{}')")
    assert not edit(page, "mine")
    assert edits(page) == {"sales": "mine"}
    assert {"path": "000000-a.json", "text": "{}"} in page.evaluate("store.files()")


def test_a_full_storage_is_said_and_tried_again(learner, host):
    page, origin = learner.new_page(), {"origin": f"http://127.0.0.1:{host.server_port}"}
    browser = learner.new_cdp_session(page)
    browser.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": 200_000})
    page = visit(learner, host)
    large = page.evaluate("Array.from({length: 100_000}, Math.random).join()")
    assert not edit(page, large)
    assert "QuotaExceededError" in page.evaluate("troubles[0]")
    assert not edit(page, "waits", cell="scratch")
    browser.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": 10**9})
    assert edit(page, "small again")
    assert edits(visit(learner, host)) == {"sales": "small again", "scratch": "waits"}


def test_each_old_address_leads_to_its_page_or_says_that_there_is_none(learner, host):
    page = learner.new_page()
    for old, new in {
        "index.html?path=one.ipynb": "one.html",
        "index.html?path=practice.ipynb": "practice-2.html",
        "?path=one.ipynb#A-heading": "one.html#A-heading",
        "index.html?path=homework%20%281%29.ipynb": "homework%20%281%29.html",
        "index.html?path=50%25%20%26%20more%23.ipynb": "50%25%20%26%20more%23.html",
        "index.html?path=gone.ipynb#page=homework%20(1).ipynb": "homework%20%281%29.html",
        "index.html?path=one%20(2025-01-31%2009.30.00).ipynb": "one.html#earlier",
        "index.html?path=gone%20(2025-01-31%2009.30.00).ipynb": "index.html#earlier",
    }.items():
        page.goto(f"{host.url}notebooks/{old}", wait_until="commit")
        expect(page).to_have_url(host.url.replace(" ", "%20") + new)
    for query in ("", "?path=99_absent.ipynb", "?path=../second/one.ipynb"):
        page.goto(f"{host.url}notebooks/index.html{query}")
        expect(page.get_by_role("heading")).to_have_text("There is no page at this address")


def test_a_page_reloads_only_once_for_a_host_that_gives_two_builds(learner, host):
    loads = []

    def serve(route):
        html = (host.folder / "one.html").read_text(encoding="utf-8")
        if route.request.is_navigation_request():
            loads.append(route.request.url)
            html = html.replace('build" content="', 'build" content="old')
        route.fulfill(body=html.replace("./web/store", "./gone"), content_type="text/html")

    learner.route("**/one.html", serve)
    page = learner.new_page()
    page.goto(f"{host.url}one.html", wait_until="commit")
    while len(loads) < 2:
        page.wait_for_timeout(50)
    page.wait_for_load_state("networkidle")
    assert len(loads) == 2
