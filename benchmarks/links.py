"""Changes and contradictions in talk as people type it. Default settings, and strict recall."""

import json
import random
from collections import defaultdict
from statistics import mean

import psutil
import yaml
from common import apart, run

from demur import Memory

# No design decision was taken on these. They are reported apart.
UNREAD_STORIES = ("designer", "telecom")
SAMPLE = 100


def _is_unread(name):
    return name in UNREAD_STORIES or (name[-2:].isdigit() and int(name[-2:]) % 6 == 5)


def _says(text, values):
    return any(str(value).casefold() in text.casefold() for value in values)


def _current(hits):
    return [hit for hit in hits if "outdated" not in hit.labels]


def _withheld(memory, result):
    named = {item.conflict_id for item in result.withheld}
    return [conflict for conflict in memory.conflicts("all") if conflict.id in named] if named else []


def _evidence(conflict):
    return [said for claim in conflict.claims for said in claim.evidence]


class Tally:
    """Outcomes by measure, for the files that were read while building and for those that were not."""

    def __init__(self):
        self._outcomes = defaultdict(lambda: defaultdict(list))
        self._links = defaultdict(list)

    def note(self, name, **outcomes):
        for part in ("all", "unread" if _is_unread(name) else "read"):
            for measure, outcome in outcomes.items():
                self._outcomes[part][measure].append(outcome)

    def keep_links(self, name, memory):
        for link in memory.links("all"):
            first, second = (side.evidence[-1] for side in (link.earlier, link.later))
            self._links[link.status].append(f"{name} {link.relation}: {first.quote!r} -> {second.quote!r}")

    def report(self, title, show):
        for part, measures in sorted(self._outcomes.items()):
            counts = {name: sum(measures.pop(name)) for name in ("stray", "turns")}
            shares = ", ".join(f"{name} {mean(found):.2f} of {len(found)}" for name, found in measures.items())
            print(f"{title}, {part}: {shares}; {counts['stray']} stray conflicts in {counts['turns']:,} turns")
        for status, lines in self._links.items():
            print(f"{len(lines)} {status} links")
            for line in random.Random(0).sample(lines, min(SAMPLE, len(lines))) if show else ():
                print(f"  {line}")


def tell(store, story):
    """Play a story turn by turn, each under its time as its id. Return the view of whoever spoke first."""
    views = {}
    for turn in story["turns"]:
        head, _, text = turn.partition(": ")
        at, name = head.split()
        if name != "assistant":
            teller = views.setdefault(name, store.view(user=name, workspace="team"))
        message = {"role": "assistant" if name == "assistant" else "user", "content": text}
        teller.add(message, id=at, at=at, scope="workspace" if story.get("shared") else None)
    return next(iter(views.values()))


def _is_between(conflict, sides):
    return all(any(_says(said.quote, [side]) for said in _evidence(conflict)) for side in sides)


def _is_structured(memory, values):
    parts = (part for c in memory.claims(mode="associative") for part in (c.subject, c.object, *c.details.values()))
    return any(_says(part, values) and len(part.split()) <= 6 for part in parts)


def _outcomes(memory, ask):
    if ask["kind"] == "instruction":
        profile = str(memory.profile())
        return {"instructions": _says(profile, ask["shows"]) and not _says(profile, ask.get("old", []))}
    result = memory.recall(ask["ask"])
    if ask["kind"] == "change":
        old = [hit for hit in result.hits if _says(hit.text, ask["old"]) and max(hit.sources) < ask["since"]]
        new = not ask["new"] or any(_says(hit.text, ask["new"]) for hit in _current(result.hits))
        warned = any(ask["since"] in hit.sources or _says(hit.text, ask["new"]) for hit in result.hits)
        return {"changes": new and not _current(old), "cut": new and not old, "misled": bool(_current(old)) > warned}
    if ask["kind"] == "dispute":
        named = [conflict for conflict in _withheld(memory, result) if _is_between(conflict, ask["sides"])]
        hidden = not any(_says(hit.text, ask["sides"]) for hit in result.hits)
        return {"disputes": bool(named), "open": hidden and any(conflict.status == "open" for conflict in named)}
    found = any(_says(hit.text, ask["shows"]) for hit in _current(result.hits))
    findable = any(_says(hit.text, ask["shows"]) for hit in memory.recall(ask["ask"], mode="associative").hits)
    return {"stands": found, "harmed": findable and not found}


def play_story(name, story, tally, **settings):
    with Memory(user="host", **settings) as store:
        memory = tell(store, story)
        for ask in story["asks"]:
            tally.note(name, **_outcomes(memory, ask))
            if ask["kind"] != "instruction" and (values := ask.get("new") or ask.get("shows")):
                tally.note(name, structured=_is_structured(memory, values))
        planted = [ask["sides"] for ask in story["asks"] if ask["kind"] == "dispute"]
        stray = [c for c in memory.conflicts() if not any(_is_between(c, sides) for sides in planted)]
        tally.note(name, stray=len(stray), turns=len(story["turns"]))
        tally.keep_links(name, memory)


def stories(options):
    tally = Tally()
    for file in sorted((options.data / "stories").glob("*.yaml"))[: options.limit]:
        play_story(file.stem, yaml.safe_load(file.read_bytes()), tally)
    tally.report("Stories", options.show)


def play_beam(name, talk, tally, **settings):
    with Memory(user="ada", **settings) as memory:
        memory.add(talk["messages"])
        for ask in talk["updates"]:
            hits = memory.recall(ask["question"]).hits
            exchange = {*ask["old_ids"], *(str(int(source) + 1) for source in ask["old_ids"])}
            told = (hit for hit in hits if exchange.intersection(hit.sources) and not _says(hit.text, ask["new"]))
            old = [hit for hit in told if _says(hit.text, ask["old"])]
            new = any(_says(hit.text, ask["new"]) for hit in _current(hits))
            tally.note(name, updates=new and not _current(old), cut=new and not old)
        for ask in talk["contradictions"]:
            named = [
                conflict
                for conflict in _withheld(memory, memory.recall(ask["question"]))
                if all(
                    any(s.source_id in ask[side] for s in _evidence(conflict)) for side in ("denial_ids", "affirm_ids")
                )
            ]
            tally.note(name, contradictions=bool(named), open=any(conflict.status == "open" for conflict in named))
        for ask in talk["evidence"]:
            found = {source for hit in _current(memory.recall(ask["question"]).hits) for source in hit.sources}
            tally.note(name, evidence=mean(source in found for source in ask["ids"]))
        always = {s.source_id for claims in memory.profile().facts.values() for c in claims for s in c.evidence}
        for ask in talk["instructions"]:
            found = {source for hit in _current(memory.recall(ask["question"]).hits) for source in hit.sources}
            tally.note(name, instructions=not (always | found).isdisjoint(ask["ids"]))
        planted = {
            *talk["planted_denials"],
            *(source for ask in talk["contradictions"] for source in ask["denial_ids"]),
        }
        stray = [c for c in memory.conflicts() if planted.isdisjoint(said.source_id for said in _evidence(c))]
        tally.note(name, stray=len(stray), turns=sum(message["role"] == "user" for message in talk["messages"]))
        tally.keep_links(name, memory)


def beam(options):
    tally = Tally()
    for file in sorted((options.data / "beam").glob("*.json"))[: options.limit]:
        play_beam(file.stem, json.loads(file.read_bytes()), tally)
    tally.report("BEAM", options.show)


def _resident(file):
    with Memory(user="host") as store:
        tell(store, yaml.safe_load(file.read_bytes())).recall("Where do I live?")
        store.add(["I live in Munich.", "I live in Germany."])  # this clash loads the entailment model too
        return psutil.Process().memory_info().rss


def footprint(options):
    file = min((options.data / "stories").glob("*.yaml"))
    print(f"a process that has played one story takes {apart(_resident, file) / 1e9:.2f} GB")


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (stories, beam, footprint)})
