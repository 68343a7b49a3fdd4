"""A frozen transformer, from the hub or a folder, that gives a vector for each token."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from classifiers.data import Arrays, Progress, no_progress
from classifiers.errors import BadSetting
from classifiers.neural import devices
from classifiers.neural.sequences import Sequences, scoring_batches


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    model: Any

    @classmethod
    def load(cls, name: str, longest: int) -> Self:
        try:
            encoder = cls._open(os.path.expanduser(name))  # noqa: PTH111 - it may be no path
            encoder.model.half().float()  # as model files keep it, so that saving changes nothing
            encoder.encode(["نص " * longest], longest)
        except Exception as error:  # transformers and the hub have no common base of errors
            wanted = "a model's name on the Hugging Face hub, or its folder on this server"
            raise BadSetting.cannot_load("encoder", name, wanted, error) from error
        return encoder

    @classmethod
    def _open(cls, name: str | Path, **options: Any) -> Self:
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, config=config, trust_remote_code=False)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("It has no tokenizer.")
        model = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False, **options
        )
        return cls(tokenizer, model.to(devices.device()).eval())

    @property
    def size(self) -> int:
        return int(self.model.config.hidden_size)

    def encode(
        self,
        texts: Sequence[str],
        longest: int,
        precision: type[np.floating] = np.float32,
        progress: Progress = no_progress,
    ) -> Sequences:
        """The last layer's vectors and the tokens' ids, in sequences of at most `longest`."""
        ids = self.tokenise(texts, longest)
        vectors, done = np.empty((len(ids.tokens), self.size), precision), 0
        with devices.exact(), torch.inference_mode():
            for rows in scoring_batches(ids.lengths):
                mask, batch = ids.batch(rows, self.model.device)
                hidden = self.model(input_ids=batch, attention_mask=mask.long()).last_hidden_state
                steps = ids.starts[rows, None] + np.arange(mask.shape[1])
                vectors[steps[mask.cpu().numpy()]] = hidden[mask].cpu().numpy()
                done += int(mask.sum())
                progress(done / len(vectors))
        return ids.with_tables(vectors, *ids.tables)

    def tokenise(self, texts: Sequence[str], longest: int) -> Sequences:
        lengths: list[list[int]] = [[] for _ in texts]
        ids: list[int] = []
        if texts:
            cut = self.tokenizer(
                list(texts), truncation=True, max_length=longest, return_overflowing_tokens=True
            )
            for own, text in zip(cut["input_ids"], cut["overflow_to_sample_mapping"], strict=True):
                ids += own or [0]
                lengths[text].append(len(own) or 1)
        return Sequences.of((np.array(ids, np.int64),), np.arange(len(ids)), lengths)

    def arrays(self) -> Arrays:
        """Its files, so that a model needs neither the hub nor the folder again."""
        halved = {
            key: tensor.half() if tensor.is_floating_point() else tensor
            for key, tensor in self.model.state_dict().items()
        }
        with TemporaryDirectory() as folder:
            self.tokenizer.save_pretrained(folder)
            self.model.save_pretrained(folder, state_dict=halved)
            files = [path for path in Path(folder).iterdir() if path.is_file()]
            return {path.name: np.fromfile(path, np.uint8) for path in files}

    @classmethod
    def restore(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        with TemporaryDirectory() as folder:
            for name, content in arrays.items():
                content.tofile(Path(folder, Path(name).name))
            return cls._open(folder, use_safetensors=True)
