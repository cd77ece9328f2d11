"""Finds a Hugging Face classifier's files, and asks the hub only for what the cache lacks."""

import json
from importlib.util import find_spec
from pathlib import Path

from whyflag.errors import ModelError
from whyflag.models.folder import HUB_CONFIG, reading

# Neither pickles nor code are ever fetched.
FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


def find_files(source: str | Path) -> Path:
    """The local folder of a classifier that is named on the hub, or that is one already."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise ModelError(
            f"{source} is taken for a Hugging Face classifier, which needs torch and "
            "transformers: pip install 'whyflag[train]'"
        )
    folder = source if isinstance(source, Path) else _cached(source) or _download(source)
    _refuse_other_tasks(source, folder / HUB_CONFIG)
    if not _has_weights(folder):
        raise ModelError(
            f"{source} has no model.safetensors, and whyflag opens no pickled weights. If you "
            "trust them, load them with transformers and give the folder of `save_pretrained`"
        )
    return folder


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, HUB_CONFIG)
    except ValueError:  # no valid name, which the download will say
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    # An interrupted download may have left some of the files.
    tokenizer = any(any(folder.glob(file)) for file in ("tokenizer.json", "vocab.*", "*.model"))
    return folder if tokenizer and _has_weights(folder) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        config = Path(hf_hub_download(name, HUB_CONFIG))
        _refuse_other_tasks(name, config)
        return Path(snapshot_download(name, allow_patterns=FILES, ignore_patterns="*/*"))
    except ModelError:
        raise
    except Exception as error:  # those of the hub and of its HTTP client share no narrower base
        raise ModelError(
            f"{name!r} is no folder here, and Hugging Face did not give a model of that name "
            f"({first_line(error)}). Check the spelling, the network, and HF_TOKEN if it is private"
        ) from error


def _refuse_other_tasks(source: str | Path, config: Path) -> None:
    with reading(config):
        classes = dict(json.loads(config.read_bytes())).get("architectures") or []
        if classes and not any(name.endswith("ForSequenceClassification") for name in classes):
            raise ModelError(
                f"{source} is a {classes[0]}, not a text classifier. "
                f"To make a classifier of an encoder: whyflag train CORPUS --base {source}"
            )


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors"))


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
