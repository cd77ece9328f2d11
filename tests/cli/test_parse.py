import subprocess
import sys

import pytest

from whyflag.syntax.conllu import parse_conllu

GIVEN = "# sent_id = s1\n" + "".join(
    f"{n}\t{form}\t_\t_\t_\t_\t_\t_\t_\t_\n" for n, form in enumerate(["New York", "sleeps"], 1)
)


def whyflag(*arguments, stdin=""):
    command = [sys.executable, "-c", "from whyflag.cli.main import main; main()", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


def test_posts_come_back_with_their_ids_and_text(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text('id,text\n007,"Cats nap.\n\nDogs bark 😀"\n008,hi\n', encoding="utf-8")
    posts = parse_conllu(whyflag("parse", path).stdout)
    found = [(post.id, post.text, len(post.sentences)) for post in posts]
    assert found == [("007", "Cats nap.\n\nDogs bark 😀", 2), ("008", "hi", 1)]


@pytest.mark.parametrize("name", ["given.conllu", "given.txt", "-"])
def test_conllu_keeps_its_words(tmp_path, name):
    (tmp_path / name).write_text(GIVEN)
    source = ["-", "--input-format", "conllu"] if name == "-" else [tmp_path / name]
    [post] = parse_conllu(whyflag("parse", *source, stdin=GIVEN).stdout)
    found = [(word.form, word.relation) for word in post.sentences[0].words]
    assert (post.id, found) == ("s1", [("New York", "nsubj"), ("sleeps", "root")])


def test_a_bad_row_is_reported_and_the_rest_parsed(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"text": "one"}\n{oops\n{"text": "two"}\n')
    result = whyflag("parse", path)
    assert [post.text for post in parse_conllu(result.stdout)] == ["one", "two"]
    assert result.returncode == 1
    assert "line 2" in result.stderr


def test_bad_conllu_is_an_error_without_a_traceback(tmp_path):
    path = tmp_path / "bad.conllu"
    path.write_text("1 spaces for tabs\n")
    result = whyflag("parse", path)
    assert result.returncode == 2
    assert result.stderr.startswith(f"whyflag: {path}, line 1: expected 10 columns")
