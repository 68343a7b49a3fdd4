"""Tiny models, made on the spot. They need no network, Django or gensim."""

import numpy as np

from classifiers.recipes import RECIPES, Member, Recipe
from classifiers.text.normalize import normalize
from classifiers.vectors import homemade
from classifiers.vectors.tables import Table
from tests.support import sample_rows

_QUICK = {"epochs": 3, "batch": 32, "learning_rate": 0.01, "optimiser": "adamw"}
_WORDS = _QUICK | {"fasttext_size": 24, "word2vec_size": 24}
_FEW = {"cnn_runs": 2, "blstm_runs": 1, "bgru_runs": 1, "blstm_cnn_runs": 1, "scale": 1.0}


def settings(model, encoder):
    return {
        "linear-1": {},
        "tfidf-1": {"characters": 4, "prune": True},
        "esotp-1": _WORDS | _FEW | {"size": 0.1, "epochs": 2, "together": 2},
        "bilstm-1": _WORDS | {"size": 0.1, "first_epochs": 1, "epochs": 2},
        "transformer-1": _QUICK | {"encoder": str(encoder), "learning_rate": 0.002, "epochs": 8},
        "chba-1": _WORDS | {"units": 12, "filters": 8},
        "aclstm-1": _WORDS | {"units": 12, "dropout": 0.1},
        "isotropy-1": _QUICK
        | {"encoder": str(encoder), "units": 12, "clusters": 2, "dropout": 0.1, "epochs": 8},
    }[model]


def recipe(model, encoder, **changes):
    return Recipe("tiny", {"only": Member(model, settings(model, encoder) | changes)}, folds=0)


def changes(name, encoder):
    """The settings that make each member of a recipe tiny."""
    return {
        f"{member_name}.{setting}": value
        for member_name, member in RECIPES[name].members.items()
        for setting, value in settings(member.model, encoder).items()
    }


def write_encoder(folder):
    """A one-layer BERT with random weights, whose vocabulary is the sample's."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    lines = normalize([row["text"] for row in sample_rows()], "isotropy-1")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(lines).split()))]
    vocabulary = {word: index for index, word in enumerate(words)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 128}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    model = BertModel(config)
    model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)
    return folder


def use_random_vectors(monkeypatch):
    """For a machine with a GPU but no gensim."""

    def random_table(kind, size, counts, feed):
        return Table.of(list(counts), np.random.default_rng(0).normal(size=(len(counts), size)))

    monkeypatch.setattr(homemade, "_fit", random_table)
