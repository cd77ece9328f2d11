"""LIME and Shapley values beside the lime and shap packages.

    WHYFLAG_DATA=... python benchmarks/explainers.py [--posts N] [--samples N] [--model M]

All get the same batched `predict_proba` on one core, the same tokens, the same number of samples,
and deletion as the way to mask a word. Times are CPU time. The posts are the first flagged ones of
HateXplain's validation split; `short` takes those of 11 to 13 words, where every subset of words
can be scored, and compares with the Shapley values and the LIME weights that all subsets give.
"""

import argparse
import os
import time
from functools import partial

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import shap
from lime.lime_text import LimeTextExplainer

from whyflag.corpora.public.catalogue import CORPORA
from whyflag.explain import MaskingEngine, explainer, spaced_spans
from whyflag.explain.masking import MaskedText
from whyflag.models.loading import load_model
from whyflag.report.table import format_table

TOP = 5


class Counted:
    """The model, counting the texts that it is given."""

    def __init__(self, model):
        self.model, self.labels, self.passes = model, model.labels, 0

    def predict_proba(self, texts):
        self.passes += len(texts)
        return self.model.predict_proba([str(text) for text in texts])


def ours(method, model, texts, labels, samples, **options):
    made = explainer(method, model, samples=samples, **options)
    found = made.explain(texts, labels=labels, words=[spaced_spans(text) for text in texts])
    return [explanation.scores for explanation in found]


def lime_package(model, texts, labels, samples):
    peer = LimeTextExplainer(split_expression=str.split, bow=False, mask_string="", random_state=0)
    for text, label in zip(texts, labels, strict=True):
        column, words = model.labels.index(label), len(text.split())
        found = peer.explain_instance(
            text, model.predict_proba, labels=[column], num_features=words, num_samples=samples
        )
        weights = dict(found.as_map()[column])
        yield np.array([weights.get(at, 0) for at in range(words)])


def shap_kernel(model, texts, labels, samples):
    np.random.seed(0)
    for text, label in zip(texts, labels, strict=True):
        post, column = MaskedText(text, spaced_spans(text)), model.labels.index(label)

        def value(masks, post=post, column=column):
            return model.predict_proba(list(post.keeping(masks > 0)))[:, column]

        peer = shap.KernelExplainer(value, np.zeros((1, len(post))))
        yield peer.shap_values(np.ones(len(post)), nsamples=samples, l1_reg=False, silent=True)


def shap_partition(model, texts, labels, samples):
    """What `shap.Explainer` chooses for text."""

    def deleting(masked):  # its masker cannot delete
        return model.predict_proba([" ".join(text.replace("␀", " ").split()) for text in masked])

    peer = shap.Explainer(deleting, shap.maskers.Text(r"\s+", mask_token="␀"))
    for text, label in zip(texts, labels, strict=True):
        found = peer([text], max_evals=samples, batch_size=samples, silent=True)
        yield found.values[0][:, model.labels.index(label)]


SYSTEMS = {
    "lime": {
        "lime": lime_package,
        "whyflag": partial(ours, "lime"),
        "whyflag, effort=1": partial(ours, "lime", effort=1),
    },
    "shapley": {
        "shap, kernel": shap_kernel,
        "shap, partition": shap_partition,
        "whyflag": partial(ours, "shapley"),
        "whyflag, effort=1": partial(ours, "shapley", effort=1),
    },
}


def faithfulness(model, text, label, scores):
    """Comprehensiveness and sufficiency of the top words."""
    top = np.isin(np.arange(len(scores)), np.argsort(-scores)[:TOP])
    texts = MaskedText(text, spaced_spans(text)).keeping(np.array([top | True, ~top, top]))
    whole, *parts = model.predict_proba(list(texts))[:, model.labels.index(label)]
    return whole - np.array(parts)


def timed(system, model, texts, labels, samples):
    """The system's scores, and its seconds and passes for each post."""
    list(system(model, ["warm up and compile first"], labels[:1], 20))
    counted, began = Counted(model), time.process_time()
    found = list(system(counted, texts, labels, samples))
    return found, (time.process_time() - began) / len(texts), counted.passes / len(texts)


def flagged_posts(model, count, lengths=range(2, 300)):
    texts = [example.text for example in CORPORA["hatexplain"]() if example.split == "val"]
    some = [text for text in texts if len(text.split()) in lengths][: 4 * count]
    labels = MaskingEngine(model).predicted_labels(some)
    return [text for text, label in zip(some, labels, strict=True) if label != "normal"][:count]


def compare(model, texts, samples, methods, *, exact):
    engine = MaskingEngine(model)
    labels = engine.predicted_labels(texts)
    for method in methods:
        header = [method, "s a post", "speed", "passes", "comprehensiveness", "sufficiency"]
        rows, first = [header + ["RMS error"] * exact], None
        if exact:
            truth = ours(method, engine, texts, labels, 2**13, effort=1)
        for name, system in SYSTEMS[method].items():
            found, seconds, passes = timed(system, model, texts, labels, samples)
            first = first or seconds
            means = np.mean(list(map(partial(faithfulness, engine), texts, labels, found)), axis=0)
            row = [name, f"{seconds:.3f}", f"{first / seconds:.2f}x"]
            row += [f"{passes:.0f}", *(f"{mean:.3f}" for mean in means)]
            if exact:
                errors = [np.sqrt(np.mean((a - b) ** 2)) for a, b in zip(found, truth, strict=True)]
                row.append(f"{np.mean(errors):.4f}")
            rows.append(row)
        print(format_table(rows), end="\n\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--posts", type=int, default=30)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--model", default="default")
    parser.add_argument("--only", choices=["all", "short"])
    parser.add_argument("--method", choices=SYSTEMS, nargs="+", default=list(SYSTEMS))
    given = parser.parse_args()
    model = load_model(given.model, threads=1)
    for name, lengths in (("all", range(2, 300)), ("short", range(11, 14))):
        if given.only in (None, name):
            flagged = flagged_posts(model, given.posts, lengths)
            words = np.mean([len(text.split()) for text in flagged])
            print(f"{name}: {len(flagged)} posts of {words:.0f} words, {given.samples} samples\n")
            compare(model, flagged, given.samples, given.method, exact=name == "short")


if __name__ == "__main__":
    main()
