import json

import pytest

from whyflag.errors import InputError
from whyflag.rules import format_pattern, load_rules
from whyflag.workbench.documents import fingerprint
from whyflag.workbench.workspace import Files


def test_every_kind_of_edit_is_undone_and_redone_byte_for_byte(bench, rules):
    rules.write_bytes(rules.read_bytes().replace(b"\n", b"\r\n"))
    work, texts = bench(), [rules.read_bytes()]
    edits = [
        lambda: work.save(match="fool", unless="april"),
        lambda: work.save(**work.draft("name-calling", name="names", match="idiot")),
        lambda: work.post("/api/rules/swap", first="group-as-pest", second="names"),
        lambda: work.post(
            "/api/examples/add", name="names", post=work.key("Listen"), expect="match"
        ),
        lambda: work.post(
            "/api/examples/remove", **work.seen("group-as-pest"), text="Refugees are parasites."
        ),
        lambda: work.post("/api/lists/save", name="rude words", words="fool, clown\nfool"),
        lambda: work.post(
            "/api/lists/remove", name="rude-words", seen=fingerprint(("fool", "clown"))
        ),
        lambda: work.post("/api/rules/remove", **work.seen("hate-01")),
    ]
    for edit in edits:
        edit()
        assert rules.read_bytes() != texts[-1]
        texts.append(rules.read_bytes())
    assert [rule.name for rule in load_rules(rules).rules] == ["names", "group-as-pest"]
    assert b'Can you mend it?\r\n[[rule]]\r\nname = "group-as-pest"' in texts[-1]
    for name, expected in (("undo", texts[-2::-1]), ("redo", texts[1:])):
        for text in expected:
            work.post(f"/api/{name}", step=work.step(name))
            assert rules.read_bytes() == text


def test_saving_a_rule_as_it_is_changes_nothing(bench, rules):
    before = rules.read_text() + (
        '\n[[rule]]\nname = "lab"\naction = "allow"\ntargets = ["a, b"]\n'
        'description = """Two\nlines. """\nmatch = "(r / rat :compound lab)"  # why\n'
    )
    rules.write_text(before)
    work = bench()
    for name in ("group-as-pest", "name-calling", "lab"):
        work.save(**work.draft(name))
    assert rules.read_text() == before


def test_a_change_from_an_editor_is_kept_beside_an_edit_of_another_rule(bench, rules):
    work = bench()
    draft, revision = work.draft("name-calling", match="fool"), work.space.state().revision
    work.save(match="clown")
    step = work.step()
    rules.write_text(rules.read_text().replace("Calls a group", "Names a group") + "# mine\n")
    assert json.loads(work.get("/api/status"))["revision"] != revision
    work.post("/api/undo", 409, step=step)
    work.save(**draft)
    assert all(part in rules.read_text() for part in ("Names a group", "# mine", "fool", "clown"))


def test_a_second_tab_overwrites_nothing(bench, rules):
    work = bench()
    draft, seen, key = work.draft("name-calling"), work.seen("name-calling"), work.key("Listen")
    pests = fingerprint(work.space.state().rules.lists[1].words)
    work.save(**draft | {"match": "fool"})
    step = work.step()
    work.post("/api/lists/save", name="pests", words="rat", seen=pests)
    work.post("/api/labels/set", post=key, label="hate", seen="offensive")
    before = rules.read_text(), work.space.files.notebook.path.read_text()

    work.save(409, **draft | {"match": "clown"})
    work.post("/api/rules/remove", 409, **seen)
    work.post("/api/lists/save", 409, name="pests", words="mouse", seen=pests)
    work.post("/api/labels/set", 409, post=key, label="normal", seen="offensive")
    work.post("/api/undo", 409, step=step)
    assert (rules.read_text(), work.space.files.notebook.path.read_text()) == before


def test_two_workbenches_on_one_file_keep_each_others_work(bench, rules):
    one, other = bench(), bench()
    for work, word in ((one, "Listen"), (other, "Sit down"), (one, "Get a life")):
        work.save(match=word.split()[0])
        work.post("/api/labels/set", post=work.key(word), label="normal", seen="offensive")
    assert len(load_rules(rules).rules) == 5
    assert len(other.space.state().notebook.labels) == 3


@pytest.mark.parametrize(
    "damage", [lambda path: path.write_text("[[rule"), lambda path: path.unlink()]
)
def test_a_broken_file_pauses_editing_until_it_is_mended(bench, rules, damage):
    work, good = bench(), rules.read_text()
    damage(rules)
    assert "editing is paused" in work.get("/") and "group-as-pest" in work.get("/")
    assert "Mend this first" in work.save(409, match="fool")["error"]
    assert not rules.exists() or rules.read_text() == "[[rule"
    rules.write_text(good)
    work.save(match="fool")


@pytest.mark.parametrize(
    ("draft", "part", "message"),
    [
        ({"match": "(a / rat"}, "match", "to close the node"),
        ({"match": "rat", "unless": "$nothing"}, "unless", "such word list"),
        ({"match": "rat", "name": "name-calling"}, "name", "rule is named"),
        ({"match": "rat", "evidence": "z"}, "evidence", "variables"),
    ],
)
def test_a_faulty_draft_is_shown_under_its_field_and_not_saved(bench, rules, draft, part, message):
    work, before = bench(), rules.read_text()
    shown = work.post("/rule/preview", draft={"label": "hate"} | draft)
    assert message in shown.partition(f'data-error="{part}"')[2]
    assert message in work.save(400, **draft)["error"]
    assert rules.read_text() == before


def test_a_pattern_may_span_lines_and_a_plural_gets_a_warning(bench):
    work = bench()
    work.save(name="r", match="(a / send\n  :obj (b / .*)\n)\n\nback")
    assert list(map(format_pattern, work.rule("r").match)) == [
        "(a / send :obj (b / .*))",
        "(w / back)",
    ]
    assert "is not a lemma" in work.post("/rule/preview", draft={"label": "hate", "match": "rats"})


def test_a_list_in_use_stays(bench):
    work = bench()
    seen = fingerprint(work.space.state().rules.lists[1].words)
    assert (
        "group-as-pest uses"
        in work.post("/api/lists/remove", 400, name="pests", seen=seen)["error"]
    )
    assert "already" in work.post("/api/lists/save", 400, name="pests", words="x")["error"]


def test_export_to_potato(bench, tmp_path):
    work = bench()
    for kind in ("json", "tsv"):
        (tmp_path / f"out.{kind}").write_text(work.get(f"/export/potato.{kind}"))
        assert [rule.label for rule in load_rules(tmp_path / f"out.{kind}").rules] == [
            "hate",
            "offensive",
        ]
    work.save(match="fool")
    assert "reorders" in work.client.get("/export/potato.json").headers["whyflag-warnings"]
    work.save(label="normal", match="(r / rat :compound lab)")
    assert "POTATO has no allow rules" in work.get("/export/potato.json", 400)


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ('{"version": 2}', "upgrade whyflag"),
        ('{"version": 1, "labels": {', "is damaged"),
        ('{"version": 1, "classes": [], "rejected": [], "labels": {"a": [1, 2]}}', "is damaged"),
    ],
)
def test_a_notebook_that_cannot_be_read_is_left_alone(rules, stored, message):
    notebook = rules.with_name("rules.workbench.json")
    notebook.write_text(stored)
    with pytest.raises(InputError, match=message):
        Files(rules)
    assert notebook.read_text() == stored


def test_a_change_to_a_list_shows_the_posts_that_it_gains_and_loses(bench):
    work = bench()
    seen = fingerprint(work.space.state().rules.lists[1].words)
    work.post(
        "/api/lists/save",
        name="pests",
        words="rats parasite vermin leech pest plague welcome",
        seen=seen,
    )
    assert "gained 1 post" in work.get("/") and "&#39;rats&#39; is not a lemma" in work.get("/")
    assert "Tuesday language cafe" in work.get("/posts?kind=gained")
    assert "shame on you" in work.get("/posts?kind=lost")


def test_an_example_that_cannot_be_read_is_named_and_stops_nothing(bench, rules):
    rules.write_text(rules.read_text() + 'should_match = ["(a / idiot :mod)"]\n')
    work = bench()
    assert "An example cannot be run" in work.get("/")
    assert "An example cannot be run" in work.post(
        "/rule/preview", draft=work.draft("name-calling")
    )


def test_a_broken_character_is_refused_wherever_it_is_typed(bench, rules):
    work, before, half = bench(), rules.read_text(), "a\ud800"
    draft = {"label": "hate", "match": "(a / send :obj (b / .*))"}
    for path, body in (
        ("/try/result", {"text": half}),
        ("/api/rules/save", {"draft": draft | {"description": half}}),
        ("/api/rules/save", {"draft": draft, "text": half, "keep": True}),
        ("/api/rules/refine", {"draft": draft, "variable": "b", "name": "x", "words": [half]}),
        ("/api/lists/save", {"name": "x", "words": half}),
        ("/api/labels/classes", {"classes": half}),
    ):
        headers = {"Content-Type": "application/json"}
        assert work.client.post(path, content=json.dumps(body), headers=headers).status_code == 400
    assert rules.read_text() == before
