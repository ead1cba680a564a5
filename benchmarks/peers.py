"""What demur is measured beside. Mem0 needs `pip install mem0ai`."""

import math
import os
import sys
import tempfile
import types
from collections import Counter
from contextlib import contextmanager

import numpy as np

from demur.core.keys.text import terms
from demur.models.parser import load_parser, pipeline_folder


class Bm25:
    def __init__(self, texts, saturation=1.5, length_weight=0.75):
        self.counts = [Counter(terms(text)) for text in texts]
        lengths = np.array([count.total() for count in self.counts])
        self.damping = saturation * (1 - length_weight + length_weight * lengths / lengths.mean())

    def scores(self, query):
        total = np.zeros(len(self.counts))
        for term in set(terms(query)):
            found = np.array([count[term] for count in self.counts])
            having = np.count_nonzero(found)
            total += math.log(1 + (len(found) - having + 0.5) / (having + 0.5)) * found / (found + self.damping)
        return total


@contextmanager
def mem0_memory():
    """Open Mem0's open-source memory on disk, with the same embedding model and no telemetry."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        _lend_parser()
        from mem0 import Memory

        yield Memory.from_config(
            {
                "embedder": {
                    "provider": "huggingface",
                    "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
                },
                "vector_store": {
                    "provider": "qdrant",
                    "config": {"path": f"{folder}/qdrant", "on_disk": True, "embedding_model_dims": 384},
                },
                "llm": {
                    "provider": "openai",
                    "config": {"api_key": "unused"},
                },  # never called, with infer=False
                "history_db_path": f"{folder}/history.db",
            }
        )


def _lend_parser():
    """Mem0 downloads spaCy's pipeline unless it is a package; let it use demur's copy."""
    import spacy

    load_parser()  # first, or demur would take the stand-in for an installed package
    package = types.ModuleType("en_core_web_sm")
    package.load = lambda **options: spacy.load(pipeline_folder(), **options)
    sys.modules[package.__name__] = package
    installed = spacy.util.is_package
    spacy.util.is_package = lambda name: name == package.__name__ or installed(name)
