"""The real command, driven through real Chromium."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.rules import format_pattern, load_rules

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
PATIENCE = 30_000  # in milliseconds; only a failing test waits so long
MARKUP = '<script>window.ran=1</script><img src=x onerror="window.ran=1"> \'"></p> you idiot'


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"these tests need one of {', '.join(BROWSERS)} on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE.split())


@pytest.fixture
def page(browser):
    """It fails the test on a script error, a blocked resource or a request that leaves loopback."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.on("request", lambda r: "//127.0.0.1:" not in r.url and faults.append(r.url))
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    context.close()
    assert faults == []


class Server:
    def __init__(self, page):
        self._page, self._process = page, None

    def start(self, *arguments):
        command = [Path(sys.executable).with_name("whyflag"), "workbench", *arguments]
        self._process = subprocess.Popen(
            [*command, "--port", "0", "--annotator", "sam"], stdout=subprocess.PIPE, text=True
        )
        self.address = self._process.stdout.readline().split()[-1]
        self._page.goto(self.address)
        expect(self._page.locator("h1")).to_have_text("Rules")

    def kill(self):
        """With no chance to tidy up."""
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


@pytest.fixture
def server(page):
    server = Server(page)
    yield server
    server.kill()


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    expect(page.locator("h1")).to_have_text(view)
    page.wait_for_load_state()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def said(page, message):
    expect(page.locator("#toast")).to_contain_text(message)


def draw(page, sentence):
    page.wait_for_selector("#subject .word")
    page.get_by_label("A sentence of your own").fill(sentence)
    button(page, "Draw it").click()
    expect(page.locator("#subject")).to_have_attribute("data-subject", "")


def patterns(rule):
    return [format_pattern(each) for each in rule.match + rule.unless]


def shown_figures(page, table, part):
    return page.locator(f'{table} [data-part="{part}"] td').all_inner_texts()


def test_from_the_example_to_a_tested_rule_set(page, server, example, tmp_path):
    rules = tmp_path / "data" / "whyflag" / "example.toml"
    server.start()
    at_first = rules.read_text()

    # A rule made by clicking a word and an arc, whose wildcard becomes a list.
    page.get_by_role("link", name="New rule").click()
    draw(page, "They should send the foreigners back.")
    button(page, "back").click()
    expect(page.locator("#match")).to_have_value("(a / back)")
    button(page, "send").click()
    button(page, "object: foreigners").click()
    expect(page.locator("#reading")).to_contain_text('"send" whose object is "foreigner" and')
    expect(page.locator("#reading .word > text:first-of-type")).to_have_text(
        ["send", "foreigner", "back"]
    )
    page.get_by_label("What “foreigners” stands for").select_option("any")
    expect(page.locator("#effect")).to_contain_text("Gains 2 posts wrongly")
    expect(page.locator("#effect")).to_contain_text("I had to send the kettle back.")
    page.get_by_role("button", name="Refine").click()
    expect(page.get_by_role("checkbox", name="kettle")).not_to_be_checked()
    page.get_by_label("Name of the list").fill("sent")
    page.keyboard.press("Enter")
    expect(page.locator("#match")).to_have_value("(a / send :obj (b / $sent) :advmod (c / back))")
    expect(page.locator("#effect")).not_to_contain_text("wrongly")
    page.locator("#name").fill("send-back")
    button(page, "Save rule").click()
    said(page, "Added the rule send-back")
    assert load_rules(rules).rules[-1].name == "send-back"

    # An exception from a false positive, which stays as the rule's example.
    go(page, "Posts")
    denial = page.locator(".posts > li", has_text="Migrants are not vermin")
    denial.get_by_role("link", name="Add an exception").click()
    page.locator("[data-exception]").first.click()
    expect(page.locator("#effect")).to_contain_text("Loses 6 posts that were wrong")
    page.locator("#keep").check()
    button(page, "Save rule").click()
    said(page, "Changed the rule group-as-pest")
    expect(page.get_by_role("link", name="False positives")).to_have_text("False positives 0")
    mended = load_rules(rules).rules[0]
    assert patterns(mended)[1] == "(a / $pests :advmod (b / not))"
    assert mended.should_not_match == ("Migrants are not vermin. They are our neighbours.",)

    # A miss, found by searching: why no rule fired, and keeping it.
    page.get_by_role("link", name="Misses").click()
    page.get_by_label("Search").fill("hate FOREIGNERS everyone")
    expect(page.locator(".posts > li")).to_have_count(1)
    expect(page.locator(".posts .people")).to_have_text("hates foreigners")
    button(page, "Why no rule?").click()
    expect(page.locator(".why")).to_contain_text("did not find a word in the list pests")
    button(page, "Keep as example").click()
    page.get_by_label("Which rule should match").select_option("send-back")
    button(page, "Keep it").click()
    said(page, "Kept a post that send-back should match")
    page.keyboard.press("u")
    said(page, "Undone: Kept a post")

    # Suggestions: one rejected, one edited, one accepted, and that undone and redone.
    go(page, "Suggestions")
    page.get_by_label("Class").select_option("offensive")
    best = page.locator(".offer").first
    expect(best).to_contain_text("as offensive")
    rejected = best.locator(".sentence").inner_text()
    button(best, "Reject").click()
    said(page, "Rejected a suggestion")
    sentence, before = best.locator(".sentence").inner_text(), rules.read_text()
    assert sentence != rejected
    best.get_by_role("link", name="Edit").click()
    expect(page.locator("#reading .sentence")).to_have_text(sentence)
    page.get_by_role("link", name="Cancel").click()
    button(best, "Accept").click()
    said(page, "Added the rule offensive-01")
    after = rules.read_text()
    assert after.startswith(before) and after != before
    page.locator("#undo").click()
    said(page, "Undone")
    assert rules.read_text() == before
    page.locator("#redo").click()
    said(page, "Redone")

    # A restart with nothing lost. Every line of the first file is still there, in order.
    server.kill()
    server.start()
    assert rules.read_text() == after
    lines = iter(after.splitlines())
    assert all(line in lines for line in at_first.splitlines())
    expect(page.locator("[data-rule]")).to_have_count(4)
    expect(page.locator('[data-rule="offensive-01"] .sentence')).to_have_text(sentence)

    # The saved file gives the page's figures in `whyflag evaluate`, and passes its own tests.
    for part, split in (("Training", "train"), ("Validation", "val")):
        arguments = ["evaluate", str(rules), str(example), "--split", split, "--json"]
        result = json.loads(CliRunner().invoke(app, arguments).stdout)
        overall = result["classification"]
        tables = {f'[data-class="{c}"]': overall["by_class"][c] for c in ("hate", "offensive")}
        for table, scores in (tables | {"#overall": overall}).items():
            expected = [f"{scores[name]:.1%}" for name in ("precision", "recall", "f1")]
            assert shown_figures(page, table, part)[:3] == expected
        plausibility = result["plausibility"]["token_f1"]
        assert shown_figures(page, "#overall", part)[3] == f"{plausibility:.1%}"
    assert CliRunner().invoke(app, ["rules", "test", str(rules)]).exit_code == 0

    page.goto(f"{server.address}suggestions?label=offensive")
    assert rejected not in page.locator(".offer .sentence").all_inner_texts()
    expect(page.locator("#rejected")).to_contain_text(rejected)


def test_labelling_from_nothing(page, server, table, example_rows, tmp_path):
    truth = {row["id"]: row["label"] for row in example_rows}
    rows = [{"id": row["id"], "text": row["text"]} for row in example_rows]
    rules = tmp_path / "new.toml"
    server.start(table(rows), "--rules", rules)
    assert load_rules(rules).rules == ()
    page.get_by_role("link", name="Label a few posts").click()
    page.wait_for_load_state()

    given = {}
    for count in range(1, 9):
        post = page.locator(".current").get_attribute("data-post-id")
        given[post] = truth[post]
        page.keyboard.press({"hate": "1", "offensive": "2", "normal": "0"}[truth[post]])
        expect(page.locator("#labelled")).to_have_text(str(count))
    page.keyboard.press("u")
    expect(page.locator("#labelled")).to_have_text("7")
    expect(page.locator(".current")).to_have_attribute("data-post-id", post)
    del given[post]
    page.keyboard.press("s")
    expect(page.locator(".current")).not_to_have_attribute("data-post-id", post)

    # A rule by typing, whose errors show as one types.
    go(page, "Rules")
    page.keyboard.press("n")
    page.locator("#label").select_option("offensive")
    page.locator("#match").fill("(a / shut :compound:prt up")
    expect(page.locator("#match-error")).to_contain_text("Expected ) to close the node")
    page.locator("#match").press_sequentially(")")
    expect(page.locator("#effect")).to_contain_text("without a label")
    expect(page.locator("#match-error")).to_be_empty()
    page.keyboard.press("Control+Enter")
    said(page, "Added the rule offensive-01")
    go(page, "Label")
    page.get_by_role("button", name=re.compile(r"Accept \d+ labels")).click()
    said(page, "labels from offensive-01")

    # Killed, and started on the same posts in another order, under other ids.
    server.kill()
    server.start(table([row | {"id": f"x{row['id']}"} for row in reversed(rows)]), "--rules", rules)
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="All labels CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as stream:
        exported = list(csv.DictReader(stream))
    by_person = [row for row in exported if row["labelled_by"] == "person:sam"]
    assert {row["id"][1:]: row["label"] for row in by_person} == given
    by_rule = [row for row in exported if row not in by_person]
    assert {(row["label"], row["labelled_by"]) for row in by_rule} == {
        ("offensive", "rule:offensive-01")
    }
    assert all("shut up" in row["text"].lower() for row in by_rule)


def test_a_post_that_holds_a_script_tag(page, server, table, rules):
    rows = [
        {"id": "<b>1</b>", "text": MARKUP, "label": "normal"},
        *({"id": n, "text": f"{MARKUP} fool {n}", "label": "<i>rude</i>"} for n in range(3)),
        {"id": "9", "text": f"{MARKUP}!", "label": ""},
        *({"id": n, "text": f"{MARKUP[:40]} fool {n}", "label": "<i>rude</i>"} for n in range(3)),
    ]

    def is_text(where):
        expect(page.locator(where).first).to_contain_text("<script>window.ran=1</script>")
        assert page.locator("body :is(script, i, img[src=x])").count() == 0
        assert page.evaluate("window.ran") is None

    server.start(table(rows), "--rules", rules)
    go(page, "Label")
    is_text(".current")
    go(page, "Suggestions")
    is_text(".samples")
    page.goto(f"{server.address}posts?rule=name-calling")
    is_text(".posts .post")
    button(page, "Keep as example").first.click()
    said(page, "Kept a post")
    assert load_rules(rules).rules[1].should_not_match == (MARKUP,)
    page.get_by_role("link", name="Open").first.click()
    is_text("#by-rules")
    is_text(".panels")
    page.get_by_role("link", name="Make a rule from this").click()
    page.locator("#subject .word", has_text="script").first.click()
    is_text("#effect")
    button(page, "Save rule").click()
    said(page, "Added the rule")
    is_text('[data-rule="name-calling"] .examples')


def test_trying_by_keyboard_and_changes_from_elsewhere(page, server, example, rules):
    server.start(example, "--rules", rules)
    go(page, "Try")
    page.get_by_label("Text to try").fill("The refugees are parasites.")
    expect(page.locator("#by-rules h2")).to_have_text("Your rules say hate")
    expect(page.locator("#by-rules mark")).to_have_text(["refugees", "parasites"])
    expect(page.locator("#by-rules .traces").first).to_contain_text("group-as-pest fires")
    expect(page.locator(".label.matched")).to_have_attribute("aria-label", "subject: refugees")
    expect(page.locator(".panels h3")).to_contain_text(
        ["Your rules", "Occlusion", "LIME", "Shapley"]
    )

    # The tried text goes to the editor, where the keyboard alone chooses an arc.
    page.get_by_role("link", name="Make a rule from this").click()
    button(page, "The").focus()
    for key in ("ArrowRight", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#match")).to_have_value("(a / parasite :nsubj (b / refugee))")

    # A long sentence wraps at full size, even on a phone.
    page.set_viewport_size({"width": 390, "height": 800})
    draw(page, "When the meeting about the new library ended, " * 6 + "we all went home.")
    expect(page.locator("#subject .word")).to_have_count(59)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#subject .tree").evaluate("tree => tree.scrollWidth <= tree.clientWidth")

    # An editor changes the very rule that is open.
    page.goto(f"{server.address}rule?name=name-calling")
    page.locator("#match").fill("idiot | fool")
    theirs = rules.read_text().replace("idiot | moron", "idiot | clown")
    rules.write_text(theirs)
    said(page, "Updated with a change from another tab or an editor")
    button(page, "Save rule").click()
    expect(page.locator("#conflict")).to_contain_text("Nothing was overwritten")
    assert rules.read_text() == theirs
    button(page, "Save mine as a new rule").click()
    said(page, "Added the rule offensive-01")
    assert [patterns(rule) for rule in load_rules(rules).rules[1:]] == [
        ["(w / idiot|clown)"],
        ["(w / idiot|fool)"],
    ]

    # Blur and the theme last from page to page.
    page.keyboard.press("b")
    page.locator("#theme").click()
    go(page, "Posts")
    expect(page.locator(".post").first).to_have_css("filter", "blur(7px)")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.locator(".post").first.hover()
    expect(page.locator(".post").first).to_have_css("filter", "none")


def test_another_site_in_the_same_browser_gets_nothing(page, server, example, rules, tmp_path):
    server.start(example, "--rules", rules)
    before = rules.read_text()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        outcomes = page.evaluate(
            """(address) => {
              const save = { method: "POST", body: '{"draft": {"label": "hate", "match": "a"}}' };
              const headers = { "Content-Type": "application/json" };
              return Promise.allSettled([
                fetch(`${address}export/labels.csv`),
                fetch(`${address}api/rules/save`, { ...save, headers }),
                fetch(`${address}api/rules/save`, { ...save, mode: "no-cors" }),
              ]).then((all) => all.map((each) => each.status));
            }""",
            server.address,
        )
        other.shutdown()
    assert outcomes == ["rejected"] * 3
    assert rules.read_text() == before
