import io
import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.errors import InputError, ModelError
from whyflag.explain.sampler import EMBEDDED, Sampler
from whyflag.models.folder import LEXICON, find_model
from whyflag.text.lexicon import Lexicon

SENTENCES = [s.split() for s in ["the old cat sat down", "a young dog ran off"]] * 200


def test_each_side_grows_outwards_from_the_phrase():
    sampler, random = Sampler.train(SENTENCES), Random(0)
    draws = [
        sampler.redraw("x x Cat x x".split(), 2, 3, window=2, random=random) for _ in range(400)
    ]
    assert Counter(map(" ".join, draws)).most_common(1)[0][0] == "the old Cat sat down"


def test_draws_follow_interpolated_kneser_ney():
    sampler = Sampler.train([["a", "b", "c"]] * 3 + [["a", "b", "d"], ["e", "b", "d"]])
    random = np.random.default_rng(0)
    draws = [sampler.redraw(["a", "b", "?"], 0, 2, window=1, random=random)[2] for _ in range(8000)]
    # "c" ends one of six pairs; "b c" follows one word and "b d" two; "a b" comes 4 times.
    after_b = (1 - 0.75) / 3 + 0.75 * 2 / 3 * (1 / 6)
    expected = (3 - 0.75) / 4 + 0.75 * 2 / 4 * after_b
    assert draws.count("c") / 8000 == pytest.approx(expected, abs=0.02)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text(), min_size=1, max_size=12), st.integers(0, 6), st.data())
def test_only_the_window_changes(words, window, data):
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    sampler = Sampler.train(SENTENCES[:2], never={"dog"})
    redrawn = sampler.redraw(words, start, end, window=window, random=Random(0))
    for at, (old, new) in enumerate(zip(words, redrawn, strict=True)):
        drawn = start - window <= at < start or end <= at < end + window
        assert new in set(sampler.words) - {"dog"} if drawn else new == old


def test_saving_and_loading_keep_the_draws(tmp_path):
    random = Random(0)
    sampler = Sampler.train([f"w{random.randrange(900)}" for _ in range(9)] for _ in range(500))
    sampler.save(tmp_path / "mine")
    ours, loaded = (
        each.redraw(["w1"] * 99, 50, 51, window=50, random=Random(1))
        for each in (sampler, Sampler.load(tmp_path / "mine"))
    )
    assert ours == loaded


def altered(**changes):
    arrays, out = dict(np.load(io.BytesIO(Sampler.train(SENTENCES).to_bytes()))), io.BytesIO()
    np.savez(out, **arrays | changes)
    return out.getvalue()


def header(**content):
    return np.frombuffer(json.dumps(content).encode(), np.uint8)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"text", "not a sampler"),
        (altered()[:-40], "not a sampler"),
        (altered(header=header(format=1, words=["few"])), "damaged"),
        (altered(counts=np.array([{}])), "damaged"),
        (altered(header=header(format=2)), "format 2"),
    ],
    ids=["text", "cut", "misfit", "pickle", "newer"],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        Sampler.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("sentences", [[], [[]], ["not split"]])
def test_nothing_to_train_on(sentences):
    with pytest.raises(InputError):
        Sampler.train(sentences)


def test_the_embedded_sampler_is_small_and_draws_no_listed_abuse():
    words = Sampler.load().words
    assert EMBEDDED.stat().st_size < 5_000_000 and len(words) > 10_000
    assert Lexicon.load(find_model("default") / LEXICON).abusive.isdisjoint(words)


def test_blank_lines_and_the_form_of_an_accent_change_nothing():
    plain, saved = Sampler.train([["café"]]), Sampler.train([[], ["cafe\u0301"], []])
    assert saved.words == plain.words == ("café",)
    tables = (np.load(io.BytesIO(each.to_bytes()))["counts"].tolist() for each in (plain, saved))
    assert next(tables) == next(tables)
