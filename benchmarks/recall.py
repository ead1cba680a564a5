"""Retrieval quality in strict mode, with no language model."""

import json
import re
from collections import defaultdict
from contextlib import ExitStack
from statistics import mean
from unittest import mock

import numpy as np
from common import load_conversation, locomo, run, sessions, share
from peers import Bm25, mem0_memory

from demur import Memory, Ontology
from demur.models.embedding import DEFAULT_EMBEDDER, embed
from demur.recall import passages, search, weights

TOP = 10
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open", 4: "single-hop"}


def questions(sample):
    """Yield each question of categories 1 to 4 that has an evidence turn in the conversation."""
    known = {message["id"] for messages in sessions(sample) for message in messages}
    for item in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(item["evidence"]))) & known
        if item["category"] in CATEGORIES and evidence:
            yield item["question"], evidence, item["category"]


def report(name, samples, finders):
    scores = defaultdict(list)
    for sample, find in zip(samples, finders, strict=True):
        for question, evidence, category in questions(sample):
            scores[category].append(len(evidence & set(list(dict.fromkeys(find(question)))[:TOP])) / len(evidence))
    everything = [score for found in scores.values() for score in found]
    parts = ", ".join(f"{label} {mean(scores[category]):.3f}" for category, label in CATEGORIES.items())
    print(f"{name:22} {mean(everything):.3f} of {len(everything)} ({parts})", flush=True)


def finder(memory, **options):
    # A claim and its turn may both be hits, so ten sources can take more than ten hits.
    return lambda question: [s for hit in memory.recall(question, limit=3 * TOP, **options).hits for s in hit.sources]


def _with_conversations(options, measure):
    samples = locomo(options.data)[: options.limit]
    with Memory(user="reader") as memory:
        measure(samples, [load_conversation(memory, sample) for sample in samples])


def conversations(options):
    def measure(samples, users):
        report("demur", samples, map(finder, users))
        default = [lambda q, user=user: [s for hit in user.recall(q).hits for s in hit.sources] for user in users]
        report("demur, ten hits only", samples, default)

    _with_conversations(options, measure)


def reranked(options):
    _with_conversations(
        options,
        lambda samples, users: report("demur, reranked", samples, [finder(u, rerank=True) for u in users]),
    )


def ablations(options):
    switches = {
        "without vectors": [
            (passages.Probe, "similarity", lambda _, rows: np.zeros(rows.shape[:-1], np.float32)),
            (weights, "FACT", 0.0),
        ],
        "without facts": [(weights, "FACT", 0.0)],
        "without keywords": [(weights, "KEYWORD", 0.0)],
        "without traversal": [(search, "walk", lambda *_: [])],
        "without structure": [(weights, name, 0.0) for name in ("TO_REPLY", "TO_NEIGHBOUR", "TO_CONVERSATION")],
    }

    def measure(samples, users):
        for name, patches in switches.items():
            with ExitStack() as stack:
                for patch in patches:
                    stack.enter_context(mock.patch.object(*patch))
                report(name, samples, map(finder, users))

    _with_conversations(options, measure)


def _turns(sample):
    messages = [message for found in sessions(sample) for message in found]
    return [m["id"] for m in messages], [f"{m['name']}: {m['content']}" for m in messages]


def baselines(options):
    def keywords(ids, texts):
        index = Bm25(texts)
        return lambda question: [ids[row] for row in np.argsort(-index.scores(question))[:TOP]]

    def vectors(ids, texts):
        rows = embed(DEFAULT_EMBEDDER, texts)
        return lambda question: [ids[row] for row in np.argsort(-rows @ embed(DEFAULT_EMBEDDER, [question])[0])[:TOP]]

    samples = locomo(options.data)[: options.limit]
    report("BM25", samples, [keywords(*_turns(sample)) for sample in samples])
    report("vectors alone", samples, [vectors(*_turns(sample)) for sample in samples])


def mem0(options):
    samples = locomo(options.data)[: options.limit]
    with mem0_memory() as peer:

        def loaded(sample):
            user = sample["sample_id"]
            for turn, text in zip(*_turns(sample), strict=True):
                peer.add(text, user_id=user, infer=False, metadata={"turn": turn})
            return lambda q: [
                r["metadata"]["turn"] for r in peer.search(q, filters={"user_id": user}, top_k=TOP)["results"]
            ]

        report("Mem0", samples, map(loaded, samples))


def facts(options):
    for name, file, depth in (
        ("single-hop, top hit", "mab_fc_sh_6k", 1),
        ("multi-hop, top 10", "mab_fc_mh_6k", TOP),
    ):
        [task] = json.loads((options.data / f"factconsolidation/{file}.json").read_text(encoding="utf-8"))
        with Memory(user="reader", policies=["newest"], ontology=Ontology(cardinality="single")) as memory:
            for session in task["sessions"]:
                memory.add(session["turns"][0])
            asked = list(task["probing_queries"].values())[: options.limit]
            right = _answered(memory, asked, depth, options.show)
            with mock.patch.object(search, "walk", lambda *_: []):
                unaided = _answered(memory, asked, depth, show=False)
        print(f"FactConsolidation, {name}: {share(right, len(asked))}; without traversal {share(unaided, len(asked))}")


def _answered(memory, asked, depth, show):
    right = 0
    for item in asked:
        question = re.sub(r"^\[Note:.*?\]\s*", "", item["q"])
        hits = memory.recall(question).hits
        found = any(item["gold"].lower() in hit.text.lower() for hit in hits[:depth])
        right += found
        if show and not found:
            print(f"{question} [{item['gold']}] {[hit.text for hit in hits[:4]]}")
    return right


if __name__ == "__main__":
    parts = (conversations, reranked, ablations, baselines, facts, mem0)
    run(__doc__, {part.__name__: part for part in parts})
