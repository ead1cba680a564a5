// The data, and looking things up in it. Every claim's state at every time was decided by demur's gate.
"use strict";

const DAY = 86400;

let data, nodes, quotes, passages, conflicts, claims, versions, edgeCount;

// `valid` is POSIX seconds with the same time in writing, and `known` is a position in `data.stops`.
const clocks = {};
const present = () => ({ valid: data.moments[data.present], known: data.stops.length - 1 });

function read(given) {
  data = given;
  nodes = data.nodes.map(([name, type, isValue], id) => ({ id, name, type, isValue, claims: [] }));
  quotes = data.quotes.map(([text, speaker, at, source]) => ({ text, speaker, at, source }));
  passages = data.passages.map(([text, speaker, at, source, first, trusted]) => ({ text, speaker, at, source, first, trusted }));
  conflicts = data.conflicts.map(([status, question, sides, outcome]) => ({ status, question, sides, outcome }));
  // One claim has a version for each run of record-time stops in which it did not change.
  claims = data.claims.map((row) => Object.fromEntries(data.fields.map((field, at) => [field, row[at]])));
  versions = grouped(claims, (claim) => claim.id);
  edgeCount = new Set(claims.map(edgeId)).size;
  for (const claim of claims) {
    for (const end of new Set([claim.subject, claim.object])) nodes[end].claims.push(claim);
  }
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const isKnown = (claim) => claim.first <= clocks.known && clocks.known < claim.past;
const asKnown = (id) => versions.get(id)?.find(isKnown);
const stateOf = (claim) => claim.phases.findLast(([from]) => from === null || from <= clocks.valid[0])[1];
const TONES = { believed: "believed", outdated: "believed", disputed: "disputed" }; // `claims()` lists the first two
const toneOf = (state) => TONES[state] ?? "other";
const dayOf = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);

// One sentence can give several claims that read alike ("went to a meeting for parents"). A list shows it once.
const distinct = (found) => [...grouped(found, (claim) => [claim.text, claim.when, stateOf(claim)].join("\n")).values()].map(([first]) => first);

function busiest(candidates) {
  return candidates
    .filter((node) => !node.isValue)
    .map((node) => ({ node, count: distinct(node.claims.filter(isKnown)).length }))
    .filter(({ count }) => count)
    .sort((a, b) => b.count - a.count);
}

const narrow = matchMedia("(max-width: 680px)");
const MAX_PARALLEL = 3;
const CENTRE_SHARE = 16;
const OTHER_SHARE = 3;

const edgeId = (claim) => `${claim.id} ${claim.subject} ${claim.object}`;

// Returns the claims to draw around a node. It takes in other times too while there is room, so that the
// picture holds still as the sliders move.
function neighbourhood(centre, wanted) {
  const [maxNodes, maxEdges] = narrow.matches ? [7, 8] : [30, 45];
  if (nodes.length <= maxNodes && edgeCount <= maxEdges) return [...new Map(claims.map((c) => [edgeId(c), c])).values()];
  const reached = new Set([centre]);
  const chosen = new Map();
  const parallel = new Map();
  const take = (claim) => {
    const ends = [claim.subject, claim.object];
    const pair = ends.sort().join();
    const fits = reached.size < maxNodes || ends.every((end) => reached.has(end));
    if (!fits || chosen.has(edgeId(claim)) || chosen.size >= maxEdges || parallel.get(pair) >= MAX_PARALLEL) return false;
    parallel.set(pair, (parallel.get(pair) ?? 0) + 1);
    chosen.set(edgeId(claim), claim);
    for (const end of ends) reached.add(end);
    return true;
  };
  if (wanted) take(wanted);
  // Each node has its share first, so that a hub does not use up all the room.
  for (const share of [(id) => (id === centre ? CENTRE_SHARE : OTHER_SHARE), () => Infinity]) {
    for (const id of reached) {
      let room = share(id);
      for (const claim of byInterest(nodes[id].claims)) {
        if (take(claim) && --room === 0) break;
      }
    }
  }
  return [...chosen.values()];
}

// Puts first what holds now, and within that takes each predicate in turn, disputes and the newest first.
function byInterest(candidates) {
  const rank = (claim) => (isKnown(claim) ? ["disputed", "believed", "other"].indexOf(toneOf(stateOf(claim))) : 3);
  const ranked = candidates.map((claim) => ({ claim, rank: rank(claim) }));
  ranked.sort((a, b) => a.rank - b.rank || b.claim.first - a.claim.first);
  for (const group of grouped(ranked, ({ claim }) => claim.label).values()) {
    group.forEach((item, turn) => (item.turn = item.rank === 0 ? turn / 3 : turn));
  }
  return ranked.sort((a, b) => (a.rank > 1) - (b.rank > 1) || a.turn - b.turn).map(({ claim }) => claim);
}
