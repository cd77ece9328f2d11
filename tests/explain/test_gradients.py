import numpy as np
import pytest

from whyflag import Detector
from whyflag.errors import InputError
from whyflag.explain import explainer
from whyflag.explain.masking import on_scale
from whyflag.models.group import GroupClassifier

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from whyflag.explain.differentiable import Differentiable, Window  # noqa: E402

TEXT = "you are bad people"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] you are bad peo ##ple".split()
    transformers.BertTokenizer(vocab={w: at for at, w in enumerate(words)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.4,
        id2label={0: "normal", 1: "hate"},
    )
    torch.manual_seed(0)
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return Detector.load(folder)


@pytest.mark.parametrize("pieces_per_batch", [1, 10, 1024])
def test_a_linear_network_gives_back_its_weights(pieces_per_batch):
    class Linear(Differentiable):
        labels, padding = ("hate", "normal"), 0
        embeddings = torch.nn.Embedding.from_pretrained(torch.tensor([[0.5], [2.5], [-0.5]]))

        def windows(self, text):
            return [Window([2], [(0, 1)]), Window([2, 1, 2, 1], [None, (2, 3), (4, 5), (6, 7)])]

        def probabilities(self, ids):
            margin = self.embeddings(ids).sum(dim=(1, 2)).double()
            return torch.stack([margin, -margin], dim=1).sigmoid()

    network = Linear()
    network.pieces_per_batch = pieces_per_batch
    spans, scores = network.integrate("", "hate", 7)
    assert spans == [(2, 3), (4, 5), (6, 7)] and scores == pytest.approx([2, -1, 2])


def test_a_hub_model_agrees_with_captum(hub):
    attr = pytest.importorskip("captum.attr")
    network = hub.model.network
    peer = attr.LayerIntegratedGradients(
        lambda ids: network(ids).logits.diff(dim=1)[:, 0], network.get_input_embeddings()
    )
    pieces = peer.attribute(torch.tensor([[2, 5, 6, 7, 8, 9, 3]]), torch.tensor([[2, *[0] * 5, 3]]))
    expected = np.add.reduceat(pieces.sum(dim=2)[0, 1:-1].numpy(), [0, 1, 2, 3])
    (found,) = explainer("integrated-gradients", hub).explain([TEXT], labels=["hate"])
    assert found.scores == pytest.approx(expected, abs=1e-4) and abs(expected).max() > 0.01


@pytest.mark.parametrize("kind", ["hub", "default", "group"])
def test_the_scores_are_complete(hub, kind):
    model = (hub if kind == "hub" else Detector.load()).model
    model = GroupClassifier(model, "women") if kind == "group" else model
    made, label = explainer("ig", model, samples=100), model.labels[0]
    found, blank = made.explain([TEXT, " "], labels=[label] * 2)
    (window,) = made.network.windows(TEXT)
    with torch.no_grad():
        ids = torch.tensor([window.ids, made.network.baseline(window)])
        post, padding = made.network.margins(ids, label).tolist()
    assert found.scores.sum() == pytest.approx(post - padding, abs=0.02)
    assert post == pytest.approx(on_scale(model.predict_proba([TEXT]), 0, "margin")[0], abs=0.5)
    assert len(blank.scores) == 0


def test_a_plain_classifier_has_no_gradients(tangled):
    with pytest.raises(InputError, match="no gradients"):
        explainer("gradients", tangled)
