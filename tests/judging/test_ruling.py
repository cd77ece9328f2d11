"""Rules and a model together. The model is a stand-in, so that no verdict is borderline."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from itertools import combinations

import pyarrow.parquet as pq
import pytest

from whyflag import Decision, Detector, Evidence, WhyflagError
from whyflag.batch.scan import score_chunk
from whyflag.judging.shipped import ShippedRules
from whyflag.judging.verdict import ModelJudge
from whyflag.report.formats import Format, ScanInfo, writer_for
from whyflag.rules import MatchLimitError, search
from whyflag.rules.finder import RuleFinder
from whyflag.text.post import Post

WEIGHTS = {"idiot": 0.9, "rat": 0.8, "rats": 0.8, "refugees": 0.6, "you": 0.5}


class StandIn(ModelJudge):
    """Finds "idiot" and "rat" offensive, and hateful beside "refugees"."""

    def __init__(self):
        self.name, self.labels, self.threshold = "stand-in", ("hate", "offensive", "normal"), 0.5
        self.groups = {"refugee": "refugees"}

    def decide(self, posts):
        return list(map(self.on, posts))

    def on(self, post):
        found = [m for m in re.finditer(r"\w+", post.text) if m[0].lower() in WEIGHTS]
        words = [Evidence(*m.span(), m[0], WEIGHTS[m[0].lower()]) for m in found]
        label = "hate" if "refugees" in post.text.lower() else "offensive"
        if all(word.score < 0.8 for word in words):
            label, words = "normal", []
        return Decision(
            id=post.id,
            label=label,
            scores={each: 0.8 if each == label else 0.1 for each in self.labels},
            targets=["refugee"] if label == "hate" else [],
            evidence=words,
            reason="The model's reason.",
            model=self.name,
        )


def flag(name, match, label="hate", **more):
    return {"name": name, "label": label, "match": match, **more}


def allow(name, match):
    return {"name": name, "action": "allow", "match": match}


LAB_RAT = allow("lab", "(r / rat :compound lab)")
GREEDY = flag("greedy", "(a / crowd :.* .*)")


@pytest.fixture
def write(tmp_path):
    def write(*rules, name="rules.toml"):
        as_toml = partial(json.dumps, ensure_ascii=False)
        tables = ("".join(f"{k} = {as_toml(v)}\n" for k, v in rule.items()) for rule in rules)
        (tmp_path / name).write_text("[[rule]]\n".join(["version = 1\n", *tables]), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def detector(write):
    return lambda *rules: Detector(StandIn(), rules=RuleFinder.load([write(*rules)]))


def shown(decision):
    return [(word.text, word.source) for word in decision.evidence]


def test_a_flag_beats_the_model_and_moves_the_scores(detector):
    rule = flag("code", "skype", description="A code word. Seen since May.", targets=["jewish"])
    decision = detector(rule).check("Ask the skypes.")
    assert (decision.label, decision.rules, decision.targets) == ("hate", ["code"], ["jewish"])
    assert decision.scores == {"hate": 1, "offensive": 0, "normal": 0}
    assert decision.model_scores["normal"] == 0.8
    assert decision.evidence == [Evidence(8, 14, "skypes", 1.0, "rule")]
    assert decision.reason == (
        "This post was flagged as hate speech by the rule “code” (A code word) because of “skypes”."
    )


def test_a_model_that_agrees_adds_its_other_words(detector):
    decision = detector(flag("pest", "rat"), flag("again", "rat")).check("Refugees are rats.")
    assert shown(decision) == [("Refugees", "model"), ("rats", "rule")]
    assert (decision.rules, decision.targets) == (["pest", "again"], ["refugee"])


def test_a_post_that_no_rule_touches_keeps_the_models_decision(detector):
    for text in ("You idiot.", "Hello.", ""):
        assert detector(flag("code", "skype"), LAB_RAT).check(text) == StandIn().on(Post(text))


def test_evidence_is_whole_words(detector):
    assert shown(detector(flag("no", "not")).check("I don't")) == [("don't", "rule")]


@pytest.mark.parametrize("others", [[], [flag("pest", "rat")]])
def test_an_allow_clears_its_phrase(detector, others):
    decision = detector(*others, LAB_RAT).check("We feed the lab rats.")
    assert (decision.label, decision.rules) == ("normal", ["lab"])
    assert (decision.evidence, decision.targets) == ([], [])
    assert (decision.scores["normal"], decision.model_scores["normal"]) == (0.8, 0.1)
    assert decision.reason == "This post was cleared by the rule “lab”, which allows “lab rats”."


def test_an_allow_is_cited_only_where_it_cleared_something(detector):
    rules = allow("call", "(c / call :compound skype)"), flag("code", "skype")
    assert detector(*rules).check("We had a skype call.").rules == ["call"]
    assert detector(rules[0]).check("We had a skype call.").rules == []


@pytest.mark.parametrize("others", [[], [flag("pest", "rat", label="offensive")]])
@pytest.mark.parametrize("abuse", ["idiot", "rat"])
def test_an_allowed_phrase_is_no_password(detector, others, abuse):
    text = f"We feed the lab rats. What a total {abuse}."
    decision = detector(*others, LAB_RAT).check(text)
    assert decision.label == "offensive"
    assert [(word.start, word.text) for word in decision.evidence] == [(35, abuse)]


@pytest.mark.parametrize("others", [[], [flag("pest", "rat")]])
@pytest.mark.parametrize("wildcard", [".*", r"\w+", "pos=NOUN"])
def test_a_wildcard_clears_nothing(detector, others, wildcard):
    any_lab = allow("lab", f"(x / {wildcard} :compound lab)")
    assert detector(*others, any_lab).check("We feed the lab rats.").flagged


def test_a_flags_wildcard_falls_with_an_allows(detector):
    kill = flag("kill", "(k / kill :nsubj .*)")
    process = allow("process", "(k / kill :nsubj .* :obj process)")
    assert detector(kill, process).check("We killed the process.").label == "normal"


def test_hate_stands_when_allowed_words_are_only_half_of_it(detector):
    post = Post("Refugees are lab rats.")
    assert detector(LAB_RAT).check(post) == StandIn().on(post)


def test_weaker_words_fall_with_the_allowed_ones(detector):
    assert detector(LAB_RAT).check("Did you feed the lab rats?").label == "normal"


@pytest.mark.parametrize(
    "word", ["z0rbl4t", "zor\u200bblat", "zоrblаt", "z o r b l a t", "zooorblats", "z.o.r.b.l.a.t"]
)
def test_a_disguise_does_not_slip_past_a_rule(detector, word):
    rule = flag("slang", "(z / zorblat :nsubj they)", evidence=["z"])
    assert shown(detector(rule).check(f"Sooo they are the {word} here")) == [(word, "rule")]


def test_ordinary_spellings_are_not_rewritten(detector):
    rules = flag("us", "(w / form=us|because|email|zorblat)")
    assert not detector(rules).check("The U.S. e-mail, becuase of zorbalt").flagged


def test_a_rule_file_alone_is_a_classifier_with_its_own_classes(write):
    first = write(flag("a", "skype", label="HOF"), name="a.toml")
    alone = Detector.load(first, rules=write(flag("b", "google | skype", label="Women")))
    assert alone.labels == ("HOF", "Women", "normal")
    rows = alone.predict_proba(["a skype", "a google", "you idiot"])
    assert rows.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    decision = alone.check("a skype")
    assert (decision.rules, decision.model, decision.model_scores) == (["a", "b"], "a.toml", None)


def test_a_flag_to_normal_is_refused(write):
    with pytest.raises(WhyflagError, match=r'rules\.toml, rule .a.: .*action = "allow"'):
        Detector.load(write(flag("a", "skype", label="normal")))


@pytest.mark.parametrize("kind", list(Format))
def test_every_format_shows_a_rules_own_class(detector, kind):
    mixed, out = detector(flag("code", "skype", label="HOF")), BytesIO()
    results = score_chunk(mixed, [("f", Post("a skype", "1")), ("f", Post("idiot", "2"))])
    assert [list(r.outcome.scores) for r in results] == [["hate", "offensive", "HOF", "normal"]] * 2
    writer_for(kind)([results], out, ScanInfo(mixed.name, mixed.labels, ["f"]))
    written = str(pq.read_table(out).to_pylist() if kind is Format.PARQUET else out.getvalue())
    assert "flagged as HOF" in written


def test_the_matchers_limit_costs_one_row(detector, monkeypatch):
    monkeypatch.setattr(search, "MAX_MATCHES", 4)
    texts = ["a crowd", "Here is a big crowd. " * 5, "idiot"]
    chunk = [("posts.csv", Post(text, str(n))) for n, text in enumerate(texts)]
    first, second, third = (result.outcome for result in score_chunk(detector(GREEDY), chunk))
    assert (first.label, third.label) == ("hate", "offensive")
    assert second.to_dict().keys() == {"id", "error"}
    assert second.error.startswith("posts.csv: rule 'greedy', post '1'")
    with pytest.raises(MatchLimitError):
        detector(GREEDY).check(texts[1])


def test_decisions_are_the_same_alone_in_a_batch_and_on_threads(detector):
    mixed = detector(flag("pest", "rat"), flag("sight", "see", label="HOF"), LAB_RAT)
    parts = ["We feed the lab rats.", "I saw it.", "The saw is sharp.", "You r4t!", "Idiot.", ""]
    texts = [f"{first} {second}" for first in parts for second in parts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(mixed.check, texts)) == list(mixed.check_many(texts))


def test_shipped_rules_are_cited_where_they_agree_and_change_nothing_else(write, tmp_path):
    write(flag("pest", "rat"), name="refugee.toml")
    write(flag("other-group", "rat"), name="women.toml")
    citing = Detector(StandIn(), shipped=ShippedRules(tmp_path))
    for text, rules in (("Refugees are rats.", ["pest"]), ("You rat.", []), ("Refugees.", [])):
        assert citing.check(text).to_dict() == StandIn().on(Post(text)).to_dict() | {"rules": rules}


def test_a_long_post_cites_no_shipped_rule(write, tmp_path):
    write(flag("pest", "rat"), name="refugee.toml")
    citing = Detector(StandIn(), shipped=ShippedRules(tmp_path))
    decision = citing.check("Refugees are rats. " + "Here is a big crowd. " * 300)
    assert (decision.label, decision.rules) == ("hate", [])


def test_a_shipped_rule_over_the_limit_is_not_cited(write, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_MATCHES", 4)
    write(GREEDY, name="refugee.toml")
    text = "Refugees are rats. " + "Here is a big crowd. " * 5
    assert Detector(StandIn(), shipped=ShippedRules(tmp_path)).check(text) == StandIn().on(
        Post(text)
    )


@pytest.mark.parametrize("text", ["x.com/zorblat", "u/zorblat", "@the-zorblat", "@the.zorblat"])
def test_rules_do_not_read_inside_an_address(detector, text):
    slang = detector(flag("slang", "zorblat", unless="not"))
    assert not slang.check(f"see {text}").flagged
    assert slang.check(f"they are zorblats see {text.replace('zorblat', 'not')}").flagged


@pytest.mark.parametrize(
    ("text", "word"),
    [("you_pig", "pig"), ("you_are_a_pig", "pig"), ("#YouPig", "YouPig"), ("you_p1g", "p1g")],
)
def test_joined_words_do_not_slip_past_a_rule(detector, text, word):
    assert shown(detector(flag("pig", "pig")).check(text)) == [(word, "rule")]


@pytest.mark.parametrize(("rule", "text"), [("👎", "👎🏽"), ("☝️", "☝🏽"), ("👎🏽", "👎🏽")])
def test_an_emoji_is_found_in_any_skin_tone(detector, rule, text):
    decision = detector(flag("sign", rule), flag("other-tone", "👎🏻")).check(f"so {text}")
    assert (decision.rules, shown(decision)) == (["sign"], [(text, "rule")])


def test_a_disguised_exception_holds(detector):
    pigs = detector(flag("pig", "pig", unless="not | no"))
    for text in ("they are n0t pigs", "they are_not pigs", "n0 pigs"):
        assert not pigs.check(text).flagged
    assert pigs.check("they are h0t pigs").flagged


def test_built_in_labels_are_folded(write):
    assert Detector.load(write(flag("a", "skype", label="Hate"))).labels == ("hate", "normal")
    with pytest.raises(WhyflagError, match="cannot be flagged as normal"):
        Detector.load(write(flag("a", "skype", label="Normal")))


def test_a_rule_file_takes_no_threshold(write):
    with pytest.raises(WhyflagError, match="no threshold"):
        Detector.load(write(flag("a", "skype")), threshold=0.9)


def test_too_many_words_cost_one_row_or_a_citation(detector, write, tmp_path, monkeypatch):
    monkeypatch.setattr("whyflag.syntax.words.MAX_WORDS", 20)
    wordy, run = (f"Refugees are rats {tail * 50}" for tail in ("-a", "("))
    refused, decided = detector(flag("pest", "rat")).check_each([wordy, run])
    assert "limit of 20 words" in str(refused)
    assert decided.rules == ["pest"]
    write(flag("pest", "(r / rat :nsubj refugee)"), name="refugee.toml")
    citing = Detector(StandIn(), shipped=ShippedRules(tmp_path))
    assert citing.check(wordy) == StandIn().on(Post(wordy))


def test_shipped_rules_are_cited_just_where_the_matcher_finds_them(write, tmp_path):
    rules = [
        flag("word", "rat"),
        flag("doubtful-lemma", "see"),
        flag("form", "(w / .* form=rats)"),
        flag("both", "(w / rat form=pigs)"),
        flag("regex", "ref.*"),
        flag("edge", "(r / rat :compound lab)"),
        flag("excepted", "rat", unless="not"),
        flag("two", ["pig", "idiot"]),
        flag("any", ".*"),
    ]
    finder = RuleFinder.load([write(*rules, name="refugee.toml")], unmask=False)
    citing = Detector(StandIn(), shipped=ShippedRules(tmp_path))
    parts = ["", "Lab RATS.", "I saw it.", "The saw is sharp.", "They aren't pigs.", "A #rat."]
    posts = [Post(f"Refugees, idiot. {a} {b}") for a, b in combinations(parts, 2)]
    found = finder.find(posts, contested=[False] * len(posts))
    expected = [[hit.rule.name for hit in findings.flags] for findings in found]
    assert [decision.rules for decision in citing.check_many(posts)] == expected
    # Alone, a rule on one word is settled without the matcher.
    for rule in rules[:5]:
        write(rule, name="refugee.toml")
        alone = Detector(StandIn(), shipped=ShippedRules(tmp_path)).check_many(posts)
        assert [bool(d.rules) for d in alone] == [rule["name"] in names for names in expected]
