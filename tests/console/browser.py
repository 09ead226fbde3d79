"""Real Chromium."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from scripts.programs import bin_folder, ensure

OPTIONS = [
    "--disable-gpu",
    "--no-proxy-server",
    # Its own toolbar pages, and a new frame for each document, are a third of its work.
    "--disable-features=InitialWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton,RenderDocument,"
    "BackForwardCache,PaintHolding,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,LensOverlay",
    # That list takes the place of Playwright's, which keeps it from calling home.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    ensure("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=bin_folder() / "chromium", args=OPTIONS)
        yield browser
        browser.close()


def sign_in(page, token):
    page.goto("/sign-in")
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")
