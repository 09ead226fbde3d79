"""Real Chromium."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from scripts.programs import bin_folder, ensure

# Chromium's own toolbar pages and a new frame for each document double its work. This list takes the place of
# Playwright's, and so also names what would reach for the network.
NOT_NEEDED = (
    "InitialWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton,RenderDocument,BackForwardCache,"
    "PaintHolding,HttpsUpgrades,DialMediaRouteProvider,MediaRouter,OptimizationHints,Translate"
)


@contextmanager
def chromium():
    ensure("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=bin_folder() / "chromium",
            args=["--disable-gpu", "--no-proxy-server", f"--disable-features={NOT_NEEDED}"],
        )
        yield browser
        browser.close()


def sign_in(page, token):
    page.goto("/sign-in")
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")
