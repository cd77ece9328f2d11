"""Retakes the workbench's screenshots by following its tutorial on the bundled example.

    python docs/images/retake.py

It needs the `dev` extra and `chromium` on PATH. The pages use the font Inter if it is installed.
"""

import csv
import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from whyflag.workbench.launch import EXAMPLE

HERE = Path(__file__).parent
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync"
WIDTH = 1200


@contextmanager
def workbench(page: Page, *arguments: str | Path) -> Iterator[str]:
    command = [Path(sys.executable).with_name("whyflag"), "workbench", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            page.goto(address)
            expect(page.locator("h1")).to_have_text("Rules")
            yield address
        finally:
            server.terminate()


def take(page: Page, name: str, height: int) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.querySelector('#toast').replaceChildren(); scrollTo(0, 0)")
    page.evaluate("document.activeElement.blur()")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    small = (
        Image.open(io.BytesIO(shot))
        .convert("RGB")
        .quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    )
    small.save(HERE / f"workbench-{name}.png", optimize=True)


def tutorial(page: Page, address: str) -> None:
    take(page, "rules", 700)
    page.get_by_role("link", name="New rule").click()
    page.wait_for_selector(".word")
    page.get_by_label("A sentence of your own").fill("They should send the foreigners back.")
    page.keyboard.press("Enter")
    for word in ("send", "foreigners", "back"):
        page.get_by_role("button", name=word, exact=True).click()
    page.get_by_label("What “foreigners” stands for").select_option("any")
    expect(page.locator("#effect")).to_contain_text("wrongly")
    take(page, "editor", 780)
    page.get_by_role("button", name="Refine").click()
    page.get_by_label("Name of the list").fill("newcomers")
    page.keyboard.press("Enter")
    expect(page.locator("#reading")).to_contain_text("newcomers")
    page.get_by_role("button", name="Save rule").click()

    page.get_by_role("link", name="6 false positives").click()
    page.get_by_role("link", name="Add an exception").first.click()
    page.wait_for_selector("[data-exception]")
    take(page, "exception", 620)
    page.locator("[data-exception]").first.click()
    page.get_by_role("button", name="Save rule").click()
    expect(page.locator("h1")).to_have_text("Posts")

    page.goto(f"{address}suggestions")
    take(page, "suggestions", 526)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{address}try")
    page.get_by_label("Text to try").fill("I am sorry, but those refugees are parasites.")
    page.wait_for_selector(".panels")
    take(page, "try", 1130)
    page.emulate_media(color_scheme="light")


def labelling(page: Page, address: str, labels: dict[str, str]) -> None:
    page.goto(f"{address}label")
    for count in range(1, 14):
        label = labels[page.locator(".current .post").inner_text()]
        page.keyboard.press({"hate": "1", "offensive": "2", "normal": "0"}[label])
        expect(page.locator("#labelled")).to_have_text(str(count))
    take(page, "label", 670)


def main() -> None:
    with (EXAMPLE / "posts.csv").open(encoding="utf-8", newline="") as stream:
        labels = {row["text"]: row["label"] for row in csv.DictReader(stream)}
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE.split()
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
        rules, posts = Path(folder, "rules.toml"), Path(folder, "posts.txt")
        posts.write_text("\n".join(labels), encoding="utf-8")
        with workbench(page, "--rules", rules) as address:
            tutorial(page, address)
        with workbench(page, posts, "--rules", rules) as address:
            labelling(page, address, labels)


if __name__ == "__main__":
    main()
