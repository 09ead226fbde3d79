"""Make the README's pictures of the console again: `python -m demo.pictures`."""

import os
import tempfile
from pathlib import Path

from bench.console_data import fill
from scripts.programs import tool_path
from tests.console import scenes
from tests.console.browser import chromium, sign_in

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap")
    with tempfile.TemporaryDirectory() as scratch, scenes.installation(Path(scratch)) as regreen, chromium() as browser:
        fixed = scenes.seen_before(regreen).incidents[-1]
        scenes.held(regreen)
        fill(regreen.store, count=450, days=31, repositories=8)
        page = browser.new_page(base_url=regreen.front.url)
        sign_in(page, scenes.OPERATOR)
        for name, address, scheme, height in (
            ("overview", "/", "light", 884),
            ("incident", f"/incidents/{fixed.id}", "dark", 1420),
        ):
            page.set_viewport_size({"width": 1280, "height": height})
            page.emulate_media(color_scheme=scheme)
            page.goto(address)
            page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
