import pytest

from whyflag.errors import InputError
from whyflag.training.word_vectors import read_glove, vocabulary


@pytest.mark.parametrize(
    "content",
    [
        "cat 1 2\ndog 3 4\n",
        "\ufeffcat 1 2\r\n\r\ndog\t3\t4 \r\n",
        "3 2\ncat 1 2\nemu 0 0\ndog 3 4",
        "Cat 9 9\ncat 1 2\ncat food 7 7\nDog 3 4\n",
    ],
)
def test_each_word_gets_its_own_vector(tmp_path, content):
    (tmp_path / "glove.txt").write_bytes(content.encode())
    words = {"cat", "dog", "ox"}
    tokenizer, table = vocabulary(read_glove(tmp_path / "glove.txt", words), words)
    _, cat, dog, _ = tokenizer.encode("cat dog").ids
    assert (table[[cat, dog]] / table[cat, 0]).flatten().tolist() == pytest.approx([1, 2, 3, 4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat 1 2\ndog 3\n", "line 2"),
        ("cat 1 nan\n", "line 1"),
        ("cat\n", "line 1"),
        ("emu 1 2\n", "no word of the posts"),
    ],
)
def test_a_file_in_another_format_is_named(tmp_path, content, message):
    (tmp_path / "glove.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_glove(tmp_path / "glove.txt", {"cat", "dog"})
