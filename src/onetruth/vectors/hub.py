"""Finds a model's files: in a folder, in the hub's cache on this machine, or else on the hub."""

import os
from pathlib import Path

from onetruth.errors import OnetruthError

_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")
POOLING = "1_Pooling/config.json"


class NoModel(OnetruthError):
    """A model cannot be had, or cannot be run. The message names it, and says why."""


def model_folder(name: str, project: Path) -> Path:
    """A folder with tokenizer.json, config.json and weights."""
    folder = project / Path(name).expanduser()
    if folder.is_dir() or name.startswith((".", "/", "~")):
        if not (folder / "tokenizer.json").is_file() or not weights_in(folder):
            raise NoModel(f"the folder {name} needs tokenizer.json, and model.onnx or model.safetensors")
        return folder
    # What is here is used as it is, so that a new upload changes no index unasked.
    cached = _file(name, "tokenizer.json", download=False)
    if cached and weights_in(cached.parent):
        return cached.parent
    tokenizer = _file(name, "tokenizer.json", download=True)
    for described in ("config.json", POOLING) if tokenizer else ():
        _file(name, described, download=True)
    if not tokenizer or not any(_file(name, weights, download=True) for weights in _WEIGHTS):
        raise NoModel(f"{name} is not on this machine, and the Hugging Face hub does not give it")
    return tokenizer.parent


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def _file(model: str, name: str, download: bool) -> Path | None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name, local_files_only=not download))
    except Exception:  # the client passes on whatever its transport raises
        return None
