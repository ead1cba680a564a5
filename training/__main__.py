"""Rebuild the weights of the tagger and the linker. Each stage is saved, and a second run takes up from there."""

import argparse
import json
import random
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import nn

from demur.engine.link.neighbours import NEAREST
from demur.extraction.learned.vetting import LIKELY, SURE
from demur.models.linking.network import Judge, Reader, Tagger
from demur.models.linking.running import ADAPTERS
from training import corpus
from training.calibration import calibrate, is_candidate
from training.claims import labelled
from training.corpus import Conversation
from training.judge import chances, train_judge
from training.loop import load
from training.mining import Example, examples, mistakes, nearest_misses, reworded, with_any_speaker
from training.reader import read, train_reader
from training.tagger import score, train_tagger

TAGGER_EPOCHS = 5
READER_EPOCHS = 6
ROUNDS = 2  # of running the judge on whole conversations, and training it on its mistakes


def _stage(network: nn.Module, result: Path, train: Callable[[Path], None]) -> Path:
    if not result.exists():
        train(result)
    load(network, result)
    return result


def _mined(reader: Reader, conversations: Sequence[Conversation]) -> list[Example]:
    return [found for each in conversations for found in examples(each, read(reader, each.turns), NEAREST)]


def _train_tagger(work: Path, into: Path, limit: int | None) -> None:
    tagger, turns = Tagger(), labelled()
    taught, held_out = ([turn for turn in turns if turn.held_out is apart][:limit] for apart in (False, True))
    last = _stage(tagger, work / "tagger.safetensors", lambda to: train_tagger(tagger, taught, TAGGER_EPOCHS, 2e-3, to))
    shutil.copyfile(last, into / "tagger.safetensors")
    score(tagger, held_out, (LIKELY, SURE))


def main() -> None:
    options = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    options.add_argument("--work", type=Path, default=Path("build/training"), help="where stages are saved")
    options.add_argument("--into", type=Path, default=ADAPTERS, help="where the finished weights go")
    options.add_argument("--limit", type=int, help="use only this many conversations, turns and pairs, for a trial")
    given = options.parse_args()
    for folder in (given.work, given.into):
        folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    _train_tagger(given.work, given.into, given.limit)
    everything = corpus.conversations()
    taught = [conversation for conversation in everything if not conversation.held_out][: given.limit]
    held_out = [conversation for conversation in everything if conversation.held_out][: given.limit]

    reader, judge = Reader(), Judge()
    last = _stage(
        reader, given.work / "reader.safetensors", lambda to: train_reader(reader, taught, READER_EPOCHS, 1.5e-3, to)
    )
    shutil.copyfile(last, given.into / "reader.safetensors")

    pool, pairs = _mined(reader, taught), [Example(*pair) for pair in corpus.pairs()][: given.limit]
    pairs = with_any_speaker([*pairs, *(found for each in taught for found in reworded(each))], random.Random(0))
    first = [*pairs, *nearest_misses(pool, random.Random(0))]
    last = _stage(judge, given.work / "judge-0.safetensors", lambda to: train_judge(judge, first, 7e-4, to))
    candidates = [example for example in pool if is_candidate(example) or example.labels != ("stands",)]
    for number in range(1, ROUNDS + 1):

        def again(result: Path, seed: int = number) -> None:
            chance = random.Random(seed)
            hard = mistakes(candidates, chances(judge, candidates), chance)
            train_judge(judge, [*hard, *chance.sample(pairs, len(pairs) // 2)], 5e-4, result)

        last = _stage(judge, given.work / f"judge-{number}.safetensors", again)
    shutil.copyfile(last, given.into / "judge.safetensors")

    trial = list(filter(is_candidate, _mined(reader, held_out)))
    (given.into / "calibration.json").write_text(json.dumps(calibrate(trial, chances(judge, trial))) + "\n")


if __name__ == "__main__":
    main()
