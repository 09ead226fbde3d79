"""The main paths, in real Chromium, against a real `regreen serve`."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, text, update

from regreen_events.catalog import IncidentDue
from regreen_events.forge import Repo
from regreen_store.tables import LedgerRow, OutboxRow
from tests.console import scenes
from tests.console.browser import chromium, sign_in
from tests.console.scenes import MARKUP, OPERATOR, VIEWER
from tests.forges.records import REVIEWER, STRANGER, Job

expect.set_options(timeout=30_000)
SECTIONS = ("/", "/incidents", "/queue", "/approvals", "/flaky", "/knowledge", "/skips", "/dead-letters", "/pauses")


@pytest.fixture(scope="module")
def regreen(tmp_path_factory):
    with scenes.installation(tmp_path_factory.mktemp("console")) as running:
        yield running


@pytest.fixture(scope="module")
def window(regreen):
    """Opening one and signing in cost more than most tests."""
    with chromium() as browser, browser.new_context(base_url=regreen.front.url) as context:
        yield context.new_page()


@pytest.fixture
def watched(window, regreen):
    """A script's error, a breach of the page's policy or a request to another host fails the test."""
    troubles = []
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        "console": lambda said: "Security Policy" in said.text and troubles.append(said.text),
        "request": lambda sent: sent.url.startswith(regreen.front.url) or troubles.append(sent.url),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    window.set_viewport_size({"width": 1280, "height": 720})
    window.emulate_media(color_scheme="light")
    yield window
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert troubles == []


@pytest.fixture
def stranger(watched):
    watched.goto("about:blank")
    watched.context.clear_cookies()
    yield watched
    watched.goto("about:blank")
    watched.context.clear_cookies()


@pytest.fixture
def page(watched):
    if not watched.context.cookies():
        sign_in(watched, OPERATOR)
    return watched


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def unfold(page, name):
    page.locator("summary", has_text=name).click()


def open_incident(page, shop):
    page.goto(f"/incidents/{shop.incidents[-1].id}")


def open_queue(page, shop):
    page.goto(f"/queue?repo={shop.path}")


def test_a_new_installation_says_what_each_page_will_show(page):
    for section in SECTIONS:
        page.goto(section)
        expect(page.locator(".empty p")).not_to_be_empty()


def test_signing_in_leads_back_to_the_page_that_was_wanted_and_signing_out_closes_it(stranger):
    stranger.goto("/incidents?state=merged")
    stranger.keyboard.type("not-the-right-token\n")
    expect(stranger.get_by_role("alert")).to_contain_text("not one of this console's tokens")

    stranger.get_by_label("Token").fill(OPERATOR)
    press(stranger, "Sign in")
    expect(stranger.get_by_label("State")).to_have_value("merged")

    press(stranger, "Sign out")
    stranger.goto("/queue")
    expect(stranger.get_by_role("heading")).to_have_text("Sign in")


def test_a_fix_is_found_read_merged_on_approval_and_its_proof_verifies(page, regreen, tmp_path):
    shop = scenes.seen_before(regreen)
    page.goto("/incidents")
    page.get_by_role("searchbox").fill("DISCOUNTS.py f401")
    page.get_by_label("State").select_option("proposed")
    press(page, "Search")
    page.get_by_role("link", name="imported but unused").click()

    expect(page.locator("mark").first).to_contain_text("F401")
    expect(page.locator(".around", has_text="ruff check .")).to_be_visible()
    expect(page.locator("[id^=cause]")).to_contain_text(re.compile("Similar cases.*merged once", re.DOTALL))
    expect(page.locator("#diff .removed").first).to_contain_text("import os")
    expect(page.locator("#fix .badge")).to_have_text("proven")
    expect(page.locator("#plans")).to_contain_text("Run a fixer, prove")
    expect(page.locator("#chain")).to_contain_text("chain intact")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the proof").click()
    download.value.save_as(tmp_path / "proof.json")
    assert regreen.command("verify", str(tmp_path / "proof.json")).stdout.startswith("Verified")
    page.get_by_role("link", name="Whole log").click()
    expect(page.locator(":target mark")).to_contain_text("F401")
    page.go_back()

    press(page, "Request the merge")
    expect(page.get_by_role("main")).to_contain_text(shop.fixes[-1].commit)
    expect(page.locator(".removed").first).to_contain_text("import os")
    page.get_by_label("Your own github token").fill(regreen.forge.token_of(REVIEWER))
    press(page, "Approve")
    regreen.settle()
    assert shop.fixes[-1].state == "merged"

    open_incident(page, shop)
    expect(page.get_by_role("button", name="Request branch deletion")).to_be_visible()
    page.goto(f"/?repo={shop.path}")
    expect(page.locator(".tiles > div", has_text="Fixed").locator("strong")).to_have_text("100%")
    expect(page.get_by_role("listitem").filter(has_text="2 red builds, 2 fixed")).to_have_count(1)


def test_a_held_patch_is_pushed_only_for_somebody_who_may_write(page, regreen):
    shop = scenes.held(regreen)
    open_incident(page, shop)
    page.get_by_role("link", name="Review it").click()
    expect(page.locator(".added").first).to_contain_text("def double(number):")
    token = page.get_by_label("Your own github token")

    token.fill(regreen.forge.token_of(REVIEWER))
    token.press("Enter")
    token.fill(regreen.forge.token_of(STRANGER))
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("no write access")
    assert shop.fixes == []

    token.fill(regreen.forge.token_of(REVIEWER))
    press(page, "Approve")
    expect(page.get_by_role("status")).to_contain_text(f"Approved as {REVIEWER}")
    regreen.settle()
    assert len(shop.fixes) == 1


def test_on_call_corrects_a_cause_by_keyboard_and_it_becomes_a_case(page, regreen):
    shop = scenes.reported(regreen)
    open_incident(page, shop)
    expect(page.locator("[id^=cause]")).to_contain_text(re.compile("split.*packed atlas.*another folder", re.DOTALL))
    open_queue(page, shop)
    expect(page.locator("mark").last).to_have_text("the atlas is behind its sprites")

    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    # Past the filter, its button, the title, Accept and Reject.
    for key in ("Enter", *["Tab"] * 6, "Enter", "Tab", "g", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("Nobody packed the winter tiles")
    page.keyboard.press("Tab")
    page.keyboard.type("Run pack-assets\n")

    expect(page.get_by_role("status")).to_contain_text("corrected")
    expect(page.get_by_role("article")).to_have_count(0)
    regreen.settle()
    page.goto("/knowledge?words=winter+tiles")
    expect(page.get_by_role("article")).to_contain_text(re.compile("generated.*Run pack-assets", re.DOTALL))
    page.goto(f"/?repo={shop.path}")
    expect(page.get_by_role("row", name=shop.path)).to_contain_text("0 of 1")


def test_on_call_retries_cancels_rejects_and_accepts(page, regreen):
    shop = scenes.reported(regreen, "the kiln went cold")
    for opener, words, button, then in (
        ("Retry", "Look at the fuel", "Try again", ("reported", None)),
        ("Cancel", None, "Cancel the incident", ("cancelled", None)),
        ("Reject", "It was the damper", "Reject the diagnosis", ("cancelled", "rejected")),
        (None, None, "Accept the diagnosis", ("cancelled", "accepted")),
    ):
        (open_queue if shop.incidents[0].state == "reported" else open_incident)(page, shop)
        if opener:
            unfold(page, opener)
        if words:
            page.get_by_role("textbox").last.fill(words)
        press(page, button)
        regreen.settle()
        assert (shop.incidents[0].state, shop.incidents[0].judgement) == then

    expect(page.locator("#facts")).to_contain_text("accepted")
    for words in ("Look at the fuel", "It was the damper"):
        expect(page.locator("#timeline summary", has_text=words)).to_contain_text("console token")


def test_an_incident_updates_live_and_keeps_focus_open_sections_and_typed_text(page, regreen):
    shop = scenes.reported(regreen, "the loom has no thread")
    open_incident(page, shop)
    unfold(page, "Run collected")
    unfold(page, "Retry")
    hint = page.get_by_label("A hint for the model")
    hint.press_sequentially("half a thou")

    shop.script(Job("assets", "passed"))

    expect(page.locator("#standing")).to_contain_text("recovered")
    expect(page.locator("#timeline")).to_contain_text("Run passed")
    page.keyboard.type("ght")
    expect(hint).to_have_value("half a thought")
    expect(page.locator("#timeline pre:visible")).to_have_count(1)
    updated = page.locator("#story").text_content()
    page.reload()
    assert page.locator("#story").text_content().split() == updated.split()


def test_a_log_and_a_title_full_of_html_show_as_text(page, regreen):
    shop = scenes.reported(regreen, MARKUP, job=MARKUP)
    open_incident(page, shop)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("mark", has_text=MARKUP)).to_be_visible()
    log = page.get_by_role("link", name="Whole log").get_attribute("href")

    for address in (page.url, log, "/queue", "/incidents?words=onerror", f"/incidents?repo={MARKUP}&words={MARKUP}"):
        page.goto(address)
        assert MARKUP in page.evaluate("document.body.innerText + (document.querySelector('[name=words]')?.value)")
        assert (page.locator("img, main script").count(), page.locator("h1").count()) == (0, 1)
        assert page.title().endswith("Regreen")


def test_the_work_on_an_issue_has_a_page_too_and_its_title_stays_text(page, regreen):
    shop = scenes.triaged(regreen, MARKUP)
    page.goto("/incidents?kind=triage")

    page.get_by_role("link", name=MARKUP).click()

    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("#facts").get_by_role("link", name="issue 1")).to_have_attribute("href", re.compile(shop.path))
    expect(page.locator("#chain")).to_contain_text("chain intact")


def test_a_flaky_test_is_listed_with_both_runs(page, regreen):
    shop = scenes.flaky(regreen)

    page.goto(f"/flaky?repo={shop.path}")

    row = page.get_by_role("row", name="test_card_is_charged")
    failed, passed = (row.get_by_role("link", name=name).get_attribute("href") for name in ("failed", "passed"))
    assert [
        f"/runs/{run.id}" in url for run, url in zip(regreen.forge.runs(shop.path)[-2:], (failed, passed), strict=True)
    ] == [True] * 2


def test_a_refused_case_keeps_what_was_typed_and_is_then_added(page):
    page.goto("/knowledge")
    page.get_by_role("link", name="Add a case").click()
    page.get_by_label("Repository").fill("elsewhere/shop")
    page.get_by_label("What failed").fill("The mirror's disk is full")
    page.get_by_label("What fixes it").fill("Prune old tarballs")
    press(page, "Add the case")
    expect(page.get_by_role("alert")).to_contain_text("not on the allow-list")

    page.get_by_label("Repository").fill("acme/shop")
    press(page, "Add the case")
    page.get_by_role("searchbox").fill("mirror disk")
    press(page, "Search")
    expect(page.get_by_role("article")).to_contain_text("Prune old tarballs")


def test_a_pause_shows_on_every_page_until_it_is_lifted(page):
    page.goto("/pauses")
    page.get_by_label("Repository or glob").fill("acme/quiet-*")
    press(page, "Pause writes")
    page.goto("/skips")
    expect(page.get_by_role("main")).to_contain_text("Writes to acme/quiet-* are paused")

    page.get_by_role("link", name="paused").click()
    press(page, "Resume")
    expect(page.get_by_role("heading", name="Nothing is paused")).to_be_visible()
    expect(page.get_by_role("row").nth(1)).to_contain_text("Resumed acme/quiet-*console token")


def test_a_dead_letter_shows_its_error_and_is_handled_once_replayed(page, regreen):
    incident = scenes.reported(regreen, "the well ran dry").incidents[0]
    with regreen.store.transaction() as transaction:
        transaction.emit(IncidentDue(repo=Repo.from_key(incident.repo), incident=incident.id))
        newest = transaction.session.scalar(select(OutboxRow.id).order_by(OutboxRow.position.desc()).limit(1))
        transaction.session.execute(update(OutboxRow).filter_by(id=newest).values(state="dead", error="no route"))
    page.goto("/dead-letters")
    expect(page.get_by_role("article")).to_contain_text("no route")

    press(page, "Replay")

    regreen.settle()
    assert [row.state for row in regreen.rows(OutboxRow, incident.repo.partition(":")[2]) if row.id == newest] == [
        "done"
    ]


def test_a_viewer_sees_every_page_with_no_button_and_all_fit_a_phone(stranger, regreen):
    shop = scenes.held(regreen)
    sign_in(stranger, VIEWER)
    stranger.set_viewport_size({"width": 360, "height": 700})
    open_incident(stranger, shop)
    deeper = [stranger.get_by_role("link", name=name).get_attribute("href") for name in ("Review it", "Whole log")]

    for address in (stranger.url, *deeper, *SECTIONS):
        assert stranger.goto(address).ok
        assert stranger.locator("main form[method=post], main [href='/knowledge/new']").count() == 0
        assert stranger.evaluate("document.documentElement.scrollWidth") == 360


def test_light_and_dark_follow_the_system(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness("dark") < 50 < 200 < brightness("light")


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/incidents/0123456789ab", 404, "There is no incident 0123456789ab"),
        ("/incidents/%00", 404, "There is no incident"),
        ("/approvals/none", 404, "There is no approval none"),
        ("/nowhere", 404, "no page at this address"),
        ("/incidents?after=rubbish", 422, "of a page of this list"),
        ("/incidents?state=purple", 422, "state"),
        ("/?days=100000", 422, "from 1 to 90"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_what_is_wrong(page, address, status, words):
    assert page.goto(address).status == status
    expect(page.get_by_role("main")).to_contain_text(words)


def test_a_link_cannot_put_words_on_another_sessions_page(page):
    page.goto("/pauses")
    page.get_by_label("Repository or glob").fill("call-this-number")
    press(page, "Pause writes")
    link = page.url
    press(page, "Resume")
    press(page, "Sign out")
    sign_in(page, OPERATOR)

    page.goto(link)

    expect(page.locator(".notice", has_text="call-this-number")).to_have_count(0)


def test_a_chain_that_was_tampered_with_is_shown_as_broken(page, regreen):
    shop = scenes.reported(regreen, "the bell is cracked")
    open_incident(page, shop)
    with regreen.store.transaction() as transaction:
        for name in transaction.session.scalars(
            text("SELECT name FROM sqlite_master WHERE tbl_name = 'ledger' AND type = 'trigger'")
        ).all():
            transaction.session.execute(text(f"DROP TRIGGER {name}"))
        row = transaction.session.get(LedgerRow, (shop.incidents[0].id, 1))
        row.entry = row.entry.replace("reported", "merged")

    expect(page.get_by_role("alert")).to_contain_text(f"entry 1 of {row.chain} was changed")
    expect(page.locator("#chain .badge")).to_have_text("chain broken")
