"""What other threads may do while one waits for a model, or builds something large."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from unittest import mock

import pytest
from helpers import shown, values

from demur import Memory, Models
from demur.engine.runtime import projection
from demur.models.embedding import embed

PATIENCE = 60


class Gate:
    """Stops the first call to a function after `shut`, until the block ends."""

    def __init__(self, function):
        self._function, self._armed, self.calls = function, False, 0
        self._reached, self._open = threading.Event(), threading.Event()
        self.pool = ThreadPoolExecutor()

    def __call__(self, *arguments):
        self.calls += 1
        if self._armed:
            self._armed = False
            self._reached.set()
            assert self._open.wait(PATIENCE)
        return self._function(*arguments)

    def shut(self, call, *arguments, **options):
        self._armed, self.calls = True, 0
        self.stopped = self.pool.submit(call, *arguments, **options)
        assert self._reached.wait(PATIENCE)
        return self

    def meanwhile(self, call, *arguments, **options):
        return self.pool.submit(call, *arguments, **options).result(PATIENCE / 2)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open.set()
        self.pool.shutdown()


def team(**models):
    return Memory(user="ada", workspace="team", role="reviewer", linker=False, models=Models(**models))


def test_others_go_on_while_two_values_are_compared_and_see_nothing_uncommitted():
    judge = Gate(lambda pairs: [0.0, 0.0])
    with team(entailment=judge) as ada:
        ravi = ada.view(user="ravi", workspace="team")
        ada.remember("Ivo", "born_in", "Porto")
        with judge.shut(ada.remember, "Ivo", "born_in", "Braga"):
            judge.meanwhile(ravi.remember, "ravi", "likes", "chess")
            assert "chess" in shown(judge.meanwhile(ravi.recall, "What do I like?"))
            own = judge.pool.submit(ada.conflicts)
            assert wait([own], 0.2).not_done
        assert own.result() == judge.stopped.result().conflicts != [] and judge.calls == 1


def test_a_write_is_adjudicated_again_if_a_wider_scope_moved_while_the_model_ran():
    judge = Gate(lambda pairs: [0.0, 0.0])
    with team(entailment=judge) as ada:
        ravi = ada.view(user="ravi", workspace="team")
        ada.remember("Ivo", "born_in", "Porto")
        with judge.shut(ada.remember, "Ivo", "born_in", "Braga"):
            judge.meanwhile(ravi.remember, "Ivo", "born_in", "Oslo", scope="workspace")
        [conflict] = judge.stopped.result().conflicts
        assert [len(claim.evidence) for claim in conflict.claims] == [1, 1, 1] and judge.calls == 3


@pytest.mark.parametrize("model", ["embedder", "reranker"])
def test_a_recall_that_waits_for_a_model_blocks_no_forget_and_then_respects_it(model):
    gate = Gate(embed if model == "embedder" else lambda pairs: [0.0] * len(pairs))
    with team(**{model: gate}) as ada:
        ada.remember("ada", "likes", "tea")
        [claim] = ada.remember("ada", "likes", "jazz").claims
        assert "jazz" in shown(ada.recall("What do I like?"))
        with gate.shut(ada.recall, "What do I like?", rerank=True):
            gate.meanwhile(ada.forget, claim=claim.id)
        assert [hit.text for hit in gate.stopped.result().hits] == ["ada likes tea"]


def test_the_cypher_copy_is_built_without_the_store_and_a_forget_meanwhile_reaches_it():
    gate = Gate(projection.picture)
    with team() as ada, mock.patch.object(projection, "picture", gate):
        ada.remember("ada", "likes", "tea")
        [claim] = ada.remember("ada", "likes", "jazz").claims
        with gate.shut(ada.cypher, "MATCH (c:Claim) RETURN c.object AS liked"):
            gate.meanwhile(ada.forget, claim=claim.id)
        assert gate.stopped.result() == [{"liked": "tea"}]


def test_no_more_scopes_stay_loaded_than_the_setting_allows():
    with Memory(user="root", linker=False, max_loaded_scopes=2) as memory:
        users = [memory.view(user=f"user{number}") for number in range(6)]
        for user in users:
            user.remember("Mei", "likes", "tea")
        assert len(memory._session.vault._resident) <= 3 and all(values(user) == ["tea"] for user in users)
