"""How often the detector is right, and how good its evidence is.

    WHYFLAG_DATA=... python benchmarks/accuracy.py [--model MODEL] [--split val]

Choose by `--split val`, where Dynahate stands in for HateCheck. The test figures only report.
"""

import argparse
from collections import defaultdict
from statistics import mean

import numpy as np

from whyflag import Detector
from whyflag.corpora.examples import HATE
from whyflag.corpora.public.catalogue import CORPORA, read_table
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.explain.words import carry_over
from whyflag.metrics.classification import binary_scores
from whyflag.metrics.ranking import auroc
from whyflag.studies.evaluation.words import agreement, top_words, touched


def show(name, value):
    print(f"{name:<62} {value}")


def percent(flags):
    flags = list(flags)
    return f"{100 * mean(flags):.1f} % of {len(flags):,}"


def hate_or_not(detector, name, cases):
    """`cases` are (text, whether it is hateful, its functional test or None)."""
    by_truth, by_test = defaultdict(list), defaultdict(list)
    decisions = detector.check_many(text for text, _, _ in cases)
    for (_, hateful, test), decision in zip(cases, decisions, strict=True):
        right = (decision.label == "hate") == hateful
        by_truth[hateful].append(right)
        by_test[test].append(right)
    show(f"{name}: all", percent(by_truth[True] + by_truth[False]))
    show(f"{name}: hateful", percent(by_truth[True]))
    show(f"{name}: non-hateful", percent(by_truth[False]))
    return by_test


def wikipedia(detector, split):
    texts = [e.text for e in CORPORA["wikipedia_identifiers"]() if e.split == split]
    passed = (not decision.flagged for decision in detector.check_many(texts))
    show("Wikipedia sentences that name a group: not flagged", percent(passed))
    # Neighbouring sentences, joined into posts of about 900 words.
    posts = [" ".join(texts[at : at + 35]) for at in range(0, len(texts) - 35, 35)]
    show("  joined into long posts", percent(not d.flagged for d in detector.check_many(posts)))


def hatexplain(detector, split):
    posts = [post for post in read_hatexplain() if post.split == split]
    decisions = list(detector.check_many(post.text for post in posts))
    toxic = [post.label != "normal" for post in posts]
    area = auroc(toxic, [-decision.scores["normal"] for decision in decisions])
    pairs = list(zip(posts, decisions, strict=True))
    show("HateXplain: AUROC, hateful or offensive against normal", f"{area:.3f}")
    show("  the former flagged", percent(d.flagged for p, d in pairs if p.label != "normal"))
    show("  normal posts flagged", percent(d.flagged for p, d in pairs if p.label == "normal"))

    found = [(p, d) for p, d in pairs if d.flagged and p.label != "normal"]
    posts = [post for post, _ in found]
    marked = [touched(p.spans, ((each.start, each.end) for each in d.evidence)) for p, d in found]
    unions = [np.any(post.masks, axis=0) for post in posts]
    own = detector.model.own_scores([p.text for p in posts], [d.label for _, d in found], "model")
    forced = [top_words(carry_over(*each, p.spans), 5) for each, p in zip(own, posts, strict=True)]
    pooled = binary_scores(np.concatenate(unions), np.concatenate(marked))
    show("Evidence: token F1, mean over posts", f"{agreement(marked, unions)['token_f1']:.3f}")
    show("  over all words at once", f"{pooled.f1:.3f}")
    show("  with five words forced", f"{agreement(forced, unions)['token_f1']:.3f}")
    sizes = " / ".join(f"{np.mean(list(map(np.sum, each))):.1f}" for each in (marked, unions))
    show("  words marked / in the annotators' union", sizes)

    def rechecked(keep):
        return detector.check_many(
            " ".join(token for at, token in enumerate(post.tokens) if words[at] == keep)
            for post, words in zip(posts, marked, strict=True)
        )

    show("  normal once it is deleted", percent(not d.flagged for d in rechecked(keep=False)))
    show("  flagged on its own", percent(d.flagged for d in rechecked(keep=True)))

    groups = sorted({g for p, d in found for g in (*p.targets, *d.targets)})
    named = [post.targets.get(group, 0) > 0.5 for post in posts for group in groups]
    targets = binary_scores(named, [group in d.targets for _, d in found for group in groups])
    show("Targets: F1 against the groups that most annotators name", f"{targets.f1:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--by-test", action="store_true", help="HateCheck by functional test")
    options = parser.parse_args()
    detector = Detector.load(options.model)

    if options.split == "val":
        examples = [e for e in CORPORA["dynahate"]() if e.split == "val"]
        hate_or_not(detector, "Dynahate", [(e.text, HATE in e.votes, None) for e in examples])
    else:
        rows = read_table("hatecheck", "test_suite_cases.csv")
        cases = [(r["test_case"], r["label_gold"] == "hateful", r["functionality"]) for r in rows]
        by_test = hate_or_not(detector, "HateCheck", cases)
        for test, rights in by_test.items() if options.by_test else ():
            show(f"  {test}", percent(rights))
    wikipedia(detector, options.split)
    hatexplain(detector, options.split)


if __name__ == "__main__":
    main()
