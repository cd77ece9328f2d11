from whyflag.text.lexicon import Lexicon


def test_a_saved_lexicon_loads_the_same(tmp_path):
    lexicon = Lexicon(["the", "straße"], abusive=["idiot"], names=["ana"], readings={"u": "you"})
    lexicon.save(tmp_path / "lexicon.json")
    assert vars(Lexicon.load(tmp_path / "lexicon.json")) == vars(lexicon)


def test_a_disguise_hides_abuse_before_a_commoner_word():
    lexicon = Lexicon(["as", "at"], abusive=["ass"])
    assert lexicon.likeliest(["as", "ass", "asss"]) == "ass"
    assert lexicon.likeliest(["at", "as"]) == "as"
    assert lexicon.likeliest(["zz"]) is None
