"""Embedders that users bring: objects, and providers' models through litellm."""

import string

import numpy as np
import pytest
from model_server import ModelServer, Raw

from demur import InvalidInputError, Memory, ModelError, ScriptedExtractor, StoreError
from demur.models import embedding

TURNS = ["Zebras graze.", "Milk spills."]


def letters(texts):
    return [[text.lower().count(letter) for letter in string.ascii_lowercase] for text in texts]


class Plain:
    name = "letters"

    def embed(self, texts):
        return letters(texts)


class Asymmetric:
    """It has the methods of LangChain's models."""

    def __init__(self):
        self.documents, self.queries = [], []

    def embed_documents(self, texts):
        self.documents += texts
        return letters(texts)

    def embed_query(self, text):
        self.queries.append(text)
        return letters([text])[0]


def opened(embedder, path=None):
    return Memory(path, user="ada", role="owner", embedder=embedder, linker=False, extractor=ScriptedExtractor({}))


def nearest(memory):
    """No word is shared, so only the vectors can tell."""
    memory.add(TURNS)
    return memory.recall("zzeerraa gbs").hits[0].text


@pytest.mark.parametrize("embedder", [Plain(), letters, Asymmetric()])
def test_an_object_embeds(embedder):
    assert nearest(opened(embedder)) == TURNS[0]


def test_a_query_is_embedded_as_one():
    nearest(opened(model := Asymmetric()))
    assert "zzeerraa gbs" in set(model.queries) - set(model.documents)
    assert set(TURNS) <= set(model.documents) - set(model.queries)


def test_a_store_asks_for_its_object_again_until_it_is_embedded_anew(tmp_path):
    with opened(Plain(), tmp_path) as memory:
        memory.add(TURNS)
    with pytest.raises(StoreError, match="object:letters"):
        opened(Asymmetric(), tmp_path)
    with opened(None, tmp_path) as memory:
        with pytest.raises(ModelError, match="Open it with that object"):
            memory.recall("zebras")
        memory.reembed(Asymmetric())
        assert memory.recall("zebras").hits[0].text == TURNS[0]


@pytest.mark.parametrize("rows", [[], [[]], [1.0], [[float("nan")]], [[1], [2]], None])
def test_an_embedder_that_answers_nonsense_makes_no_store(tmp_path, rows):
    with pytest.raises(ModelError, match="embedder"):
        opened(lambda texts: rows, tmp_path / "store")
    opened(Plain(), tmp_path / "store").close()


def test_what_is_no_embedder_is_refused():
    with pytest.raises(InvalidInputError, match=r"embed\(texts\)"):
        opened(384)


@pytest.mark.parametrize("name", ["openai/small", "litellm/openai/small"])
def test_a_providers_model_embeds_through_litellm(monkeypatch, name):
    def reply(request):
        rows = [
            {"object": "embedding", "index": n, "embedding": row} for n, row in enumerate(letters(request["input"]))
        ]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return Raw(200, {"object": "list", "model": "small", "data": rows[::-1], "usage": usage})

    with ModelServer(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_BASE", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        server.replies = [429]
        memory = opened(name)
        assert nearest(memory) == TURNS[0] and server.requests[0]["model"] == "small"
        server.replies = [401]
        with pytest.raises(ModelError, match="openai/small"):
            memory.add("More.")


def test_a_models_declared_prompts_are_used(monkeypatch):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = embedding.Embedder(name, embedding.embed)
    expected = model(["query: ferry times", "passage: ferry times"])
    monkeypatch.setattr(embedding._sentence_transformer(name), "prompts", {"query": "query: ", "document": "passage: "})
    found = np.concatenate([model.queries(["ferry times"]), model(["ferry times"])])
    assert np.allclose(found, expected, atol=2e-3) and not np.allclose(*found, atol=2e-3)
