"""WideBot's CHBA: character CNN and highway beside word vectors, then BiLSTM and attention."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.neural.layers import (
    AttentionPool,
    Bidirectional,
    Convolutions,
    Highway,
    Network,
    dense,
)
from classifiers.neural.sequences import Sequences
from classifiers.neural.single import WordNetwork
from classifiers.settings import Span, choice, number
from classifiers.text.normalize import profile_setting

_ALPHABET = 256  # characters share these rows, Arabic letters with no other Arabic letter
_WIDTHS = (2, 3, 4, 5)


@dataclass
class Chba(WordNetwork):
    profile: str = profile_setting("widebot-1")
    vectors: str = choice("fasttext", "word2vec", "both")
    max_words: int = number(50, 1, 512)
    max_characters: int = number(10, 1, 64)
    character_size: int = number(20, 1, 512)
    filters: int = number(16, 1, 512)  # of each width
    units: int = number(100, 1, 2048, search=Span(32, 192))
    embedding_dropout: float = number(0.5, 0, 0.95, search=Span(0.0, 0.6))
    dropout: float = number(0.33, 0, 0.95, search=Span(0.0, 0.6))
    optimiser: str = choice("adadelta", "adamw")
    learning_rate: float = number(2.0, 1e-9, 10, search=Span(0.5, 4.0))
    flooding: float = number(0.05, 0, 1, search=Span(0.0, 0.15))
    batch: int = number(32, 2, 4096)
    epochs: int = number(20, 1, 1000)
    patience: int = number(4, 1)
    averaging: float = number(1.0, 0, 100)

    def network(self, outputs: int) -> Network:
        return ChbaNetwork(self, self._lexicon.size, outputs)

    def read(self, texts: Sequence[str]) -> Sequences:
        sequences, words = self.read_words(texts)
        room = self.max_characters
        codes = np.array(words, f"U{room}").view(np.uint32).reshape(len(words), room)
        characters = np.where(codes, 1 + codes % (_ALPHABET - 1), 0).astype(np.int64)
        return sequences.with_tables(*sequences.tables, characters)


class ChbaNetwork(Network):
    def __init__(self, model: Chba, inputs: int, outputs: int) -> None:
        super().__init__()
        units, dropout = model.units, model.dropout
        spelling = model.filters * len(_WIDTHS)
        self.characters = nn.Embedding(_ALPHABET, model.character_size, padding_idx=0)
        self.convolutions = Convolutions(model.character_size, model.filters, _WIDTHS)
        self.highway = Highway(spelling)
        self.embedding_dropout = nn.Dropout(model.embedding_dropout)
        self.dropout = nn.Dropout(dropout)
        self.recurrent = Bidirectional(nn.LSTM, inputs + spelling, units)
        self.attention = AttentionPool(2 * units)
        self.dense = dense([2 * units, units, units // 2 + 1], nn.ReLU, dropout)
        self.output = nn.Linear(units // 2 + 1, outputs)

    def forward(self, mask: Tensor, words: Tensor, characters: Tensor) -> Tensor:
        letters = self.embedding_dropout(self.characters(characters[mask]))
        whole = torch.ones_like(letters[..., 0], dtype=torch.bool)  # every word has the same room
        spelt = self.dropout(self.highway(self.convolutions(letters, whole).tanh()))
        spelling = spelt.new_zeros(*mask.shape, spelt.shape[1]).index_put((mask,), spelt)
        steps = self.recurrent(torch.cat([self.embedding_dropout(words), spelling], 2), mask)
        scores: Tensor = self.output(self.dense(self.dropout(self.attention(steps, mask))))
        return scores
