from itertools import product

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

PARTS = [
    ["we", "they", "people", "friends", "students", "teachers"],
    ["want", "like", "bring", "found", "sell"],
    ["apples", "books", "tickets", "casino"],
    ["today", "here", "now", "again", "online"],
]


@pytest.fixture(scope="session")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("posts") / "posts.csv"
    rows = (f"{' '.join(w)};{'Spam' if 'casino' in w else 'ok'}\n" for w in product(*PARTS))
    path.write_text("Message;Label\n" + "".join(rows))
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", *(w for p in PARTS for w in p)]
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 160, "intermediate_size": 160, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=200, num_hidden_layers=1, **shape)).save_pretrained(folder)
    return folder
