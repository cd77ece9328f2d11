"""How often the detector is right, and how good its evidence is.

    WHYFLAG_DATA=... python benchmarks/accuracy.py [--model MODEL] [--split val]

Choose by `--split val`, where Dynahate stands in for HateCheck. The test figures only report.
"""

import argparse
from collections import defaultdict
from statistics import mean

from sklearn.metrics import roc_auc_score

from whyflag import Detector
from whyflag.corpora.examples import HATE
from whyflag.corpora.public.catalogue import CORPORA, read_table
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.metrics.overlap import token_f1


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


def tokens_under(post, spans):
    return {
        at
        for at, token in enumerate(post.spans)
        if any(span.start < token.end and token.start < span.end for span in spans)
    }


def annotators_union(post):
    return {at for mask in post.masks for at, bit in enumerate(mask) if bit}


def top_five(post, prediction):
    scores = defaultdict(float)
    for word, score in zip(prediction.words, prediction.word_scores(), strict=True):
        for at in tokens_under(post, [word]):
            scores[at] = max(scores[at], score)
    return set(sorted(scores, key=scores.get, reverse=True)[:5])


def hatexplain(detector, split):
    posts = [post for post in read_hatexplain() if post.split == split]
    decisions = list(detector.check_many(post.text for post in posts))
    toxic = [post.label != "normal" for post in posts]
    auroc = roc_auc_score(toxic, [-decision.scores["normal"] for decision in decisions])
    pairs = list(zip(posts, decisions, strict=True))
    show("HateXplain: AUROC, hateful or offensive against normal", f"{auroc:.3f}")
    show("  the former flagged", percent(d.flagged for p, d in pairs if p.label != "normal"))
    show("  normal posts flagged", percent(d.flagged for p, d in pairs if p.label == "normal"))

    found = [(p, d) for p, d in pairs if d.flagged and p.label != "normal"]
    posts = [post for post, _ in found]
    marked = [tokens_under(post, decision.evidence) for post, decision in found]
    unions = list(map(annotators_union, posts))
    forced = map(top_five, posts, detector.model.predict([post.text for post in posts]))
    pooled = [{(n, at) for n, s in enumerate(sets) for at in s} for sets in (marked, unions)]
    show("Evidence: token F1, mean over posts", f"{mean(map(token_f1, marked, unions)):.3f}")
    show("  over all words at once", f"{token_f1(*pooled):.3f}")
    show("  with five words forced", f"{mean(map(token_f1, forced, unions)):.3f}")
    sizes = f"{mean(map(len, marked)):.1f} / {mean(map(len, unions)):.1f}"
    show("  words marked / in the annotators' union", sizes)

    def rechecked(keep):
        return detector.check_many(
            " ".join(token for at, token in enumerate(post.tokens) if (at in words) == keep)
            for post, words in zip(posts, marked, strict=True)
        )

    show("  normal once it is deleted", percent(not d.flagged for d in rechecked(keep=False)))
    show("  flagged on its own", percent(d.flagged for d in rechecked(keep=True)))

    examples = {e.text: e for e in CORPORA["hatexplain"]()}
    targets = [
        {(n, group) for n, (_, d) in enumerate(found) for group in d.targets},
        {
            (n, g)
            for n, p in enumerate(posts)
            for g, s in examples[p.text].targets.items()
            if s > 0.5
        },
    ]
    show("Targets: F1 against the groups that most annotators name", f"{token_f1(*targets):.3f}")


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
