"""Where each public corpus comes from: a commit of its repository, and each file's SHA-256."""

from collections.abc import Mapping
from typing import NamedTuple


class Origin(NamedTuple):
    """`files` maps each path in the repository to its checksum."""

    repository: str
    commit: str
    files: Mapping[str, str]


_DIXON = "conversationai/unintended-ml-bias-analysis"

ORIGINS: dict[str, tuple[Origin, ...]] = {
    "hatexplain": (
        Origin(
            "hate-alert/HateXplain",
            "01d742279dac941981f53806154481c0e15ee686",
            {
                "Data/dataset.json": (
                    "63bb3340fee0ec469b09690d04cb68f7c187787dd8b83807f071892c084967fb"
                ),
                "Data/post_id_divisions.json": (
                    "c2fb0d89862e7897b11ea3e9380753f15a793482b4b70ad0532dfb1212212835"
                ),
            },
        ),
    ),
    "davidson2017": (
        Origin(
            "t-davidson/hate-speech-and-offensive-language",
            "cb50f7e9eb855a99abc51423bf40df0e26d6fe30",
            {
                "data/labeled_data.csv": (
                    "fcb8bc7c68120ae4af04a5b9acd58585513ede11e1548ebf36a5c2040b6f6281"
                ),
            },
        ),
    ),
    "hasoc": (
        Origin(
            "adaamko/POTATO",
            "67faa15547f921345a0f6499720f16e581c4f85e",
            {
                "features/hasoc/hasoc_2019_train_normalized.csv": (
                    "a9502c9bc8ea3968de616363509c07e9ad05a7ed1cc5baf499966e55bc262143"
                ),
                "features/hasoc/hasoc_2019_test_normalized.csv": (
                    "d72b3533b8c489f6e12d52651c77f34d5c2346a7e22723270ba9ddb5e857689b"
                ),
                "features/hasoc/hasoc_2020_en_train_new_normalized.csv": (
                    "949e1736dbd8bb579ce6dbc92e61a76b350094a43641983e43f15b490d5d3da2"
                ),
                "features/hasoc/hasoc_2020_en_test_new_normalized.csv": (
                    "c1d9928f633066a0d589e0eba883112c11b764126fe442835deeb36ff5539e3c"
                ),
                "features/hasoc/hasoc_2021_train_normalized.csv": (
                    "3cfda954ae5e60f8a0c0a44a10a7159428a1977deb65d4d5b4a514e824f0d5df"
                ),
            },
        ),
    ),
    "toxic_spans": (
        Origin(
            "ipavlopoulos/toxic_spans",
            "beaf170538df8275c3447b2e26070f2f82e55272",
            {
                "SemEval2021/data/tsd_train.csv": (
                    "b538ea2d64ed7c306ff8f010a25a5286bef6ce61d469042482ba64efc1ddd6cd"
                ),
                "SemEval2021/data/tsd_trial.csv": (
                    "6bb8e9a16470c0269ac8727fd8bb77df68d8fb27955d9f5ff29ad724505622e8"
                ),
            },
        ),
    ),
    "edos": (
        Origin(
            "rewire-online/edos",
            "b1f1fbcca9d42de0395432ada8fcfb5c35f68c77",
            {
                "data/edos_labelled_aggregated.csv": (
                    "607bdbb766e1803a28f0eb8fc21c14b6b9dfa20039f726ba6767438584b47f9b"
                ),
            },
        ),
    ),
    "hatecheck": (
        Origin(
            "paul-rottger/hatecheck-data",
            "d84302298ceeb34f4b0dde2d8a1f4932c2caa612",
            {
                "test_suite_cases.csv": (
                    "ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf"
                ),
            },
        ),
    ),
    "dixon2018": (
        Origin(
            _DIXON,
            "ff0f436f0c3bf336702f80644b935b9bcc296cb4",
            {
                "unintended_ml_bias/eval_datasets/bias_madlibs_77k.csv": (
                    "aac542254cf158415ec74623d54fa76176f26a7e7d8ef20788e1748a05ba5b4c"
                ),
            },
        ),
        Origin(
            _DIXON,
            "18295478eb0a5fe959403c260e7f252f7ee6ea97",
            {
                "data/toxicity_debiasing_data.tsv": (
                    "5267c91253eac8945cc8d12720f93b4c36b92687a5aaf02775e57c1fb20f2d78"
                ),
            },
        ),
    ),
    "ud_english_ewt": (
        Origin(
            "UniversalDependencies/UD_English-EWT",
            "15d613d8447b3478787d4c278730a1e48a945efb",
            {
                "en_ewt-ud-train.conllu": (
                    "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"
                ),
                "en_ewt-ud-dev.conllu": (
                    "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"
                ),
                "en_ewt-ud-test.conllu": (
                    "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"
                ),
            },
        ),
    ),
}

LICENCES = {
    "hatexplain": "MIT; its Hugging Face card says CC BY 4.0",
    "davidson2017": "MIT",
    "hasoc": "none stated; use it for studies only",
    "toxic_spans": "CC0 1.0",
    "edos": "CC0 1.0",
    "hatecheck": "CC BY 4.0",
    "dixon2018": "CC BY 4.0; the Wikipedia text is CC BY-SA",
    "ud_english_ewt": "CC BY-SA 4.0",
}

_ROETTGER = (
    "github.com/paul-rottger/efficient-low-resource-hate-detection at commit 3228efa0ab83, as "
    "one CSV file with the columns text, label (1 is hate) and split (train, dev or test)"
)
# Corpora that whyflag reads in a form that no single published file has.
BY_HAND = {
    "stormfront": (
        "clone github.com/Vicomtech/hate-speech-dataset there, and check out commit b802137e8314"
    ),
    "ghc": (
        "save the dev and test files of "
        "github.com/BrendanKennedy/contextualizing-hate-speech-models-with-explanations at commit "
        "7b1f6719ac45 as kennedy_dev.jsonl and kennedy_test.jsonl. Save the Gab Hate Corpus "
        "(osf.io/edua3) as train_disjoint.csv with the columns text, hd, cv and vo, without the "
        "posts that equal or begin a dev or test post"
    ),
    "dynahate": f"save as dynahate_binary.csv the dyn21_en files of {_ROETTGER}",
    "measuring_hate_speech": f"save as mhs_binary_subset.csv the ken20_en files of {_ROETTGER}",
    "wikipedia_identifiers": (
        "save sentences from Wikipedia that name a group as sample.csv (to measure on) and "
        "extra.csv (to train on), with the columns text, identifiers and page_id, and in "
        "sample.csv keyword"
    ),
    "tweebank": (
        "save the dev and test files in converted/ of github.com/Oneplus/Tweebank at commit "
        "2bdd029fb163 as tweebank-dev.conllu and tweebank-test.conllu"
    ),
}
