"""The networks that whyflag trains. Each takes word pieces, and scores the post and every piece."""

from pathlib import Path
from typing import Any

from whyflag.errors import ModelError
from whyflag.models.folder import MULTITASK, WEIGHTS, Manifest
from whyflag.training.encoder import build_encoder
from whyflag.training.export import restore
from whyflag.training.networks.base import Network
from whyflag.training.networks.multitask import MultitaskNetwork
from whyflag.training.networks.pooled import PooledNetwork
from whyflag.training.networks.recurrent import AttentiveBiRnn, BiRnn, CnnGru, VectorNetwork

ENCODER_NETWORKS: dict[str, type[MultitaskNetwork | PooledNetwork]] = {
    MULTITASK: MultitaskNetwork,
    "encoder": PooledNetwork,
}
VECTOR_NETWORKS: dict[str, type[VectorNetwork]] = {
    "cnn-gru": CnnGru,
    "birnn": BiRnn,
    "birnn-attention": AttentiveBiRnn,
}


def build_network(kind: str, shape: dict[str, Any], *, outputs: int) -> Network:
    """An untrained network of the shape that `Network.shape` gave."""
    if kind in ENCODER_NETWORKS:
        return ENCODER_NETWORKS[kind](build_encoder(shape), outputs=outputs)
    if kind in VECTOR_NETWORKS:
        return VECTOR_NETWORKS[kind](**shape, outputs=outputs)
    raise ModelError(f"this release has no network {kind!r}; upgrade whyflag")


def restore_network(folder: Path) -> Network:
    """A model folder's network in torch, with float weights again."""
    manifest = Manifest.load(folder)
    outputs = len(manifest.labels) + len(manifest.groups)
    network = build_network(manifest.network, manifest.encoder, outputs=outputs)
    restore(network, folder / WEIGHTS)
    return network.eval()
