// What the panel beside the graph says. Stored text only ever becomes text nodes.
"use strict";

const PAGE = 40;

function tag(name, className, ...children) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children.flat().filter(Boolean));
  return element;
}

// A button's `value` is the same each time that it is drawn, so that it can have the focus back.
const button = (className, value, onclick, ...children) => Object.assign(tag("button", className, ...children), { value, onclick });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const note = (text) => tag("p", "faint", text);
const back = () => button("link back", "back", goBack, trail.length ? "← Back" : "← Overview");
const marked = (text, words) => runs(text, words).map((run) => (run.isMatch ? tag("mark", "", run.text) : run.text));

// A side of an open conflict is in dispute, even if the time that it speaks of is not the slider's.
function shownState(claim) {
  const state = stateOf(claim);
  const isElsewhen = ["ended", "superseded", "upcoming"].includes(state);
  return isElsewhen && claim.conflicts.some((at) => conflicts[at].status === "open") ? "disputed" : state;
}

const STATES = { low_confidence: "unsure", not_for_reasoning: "set aside", unsupported: "source removed" };
const badge = (state) => tag("span", `state ${state === "outdated" ? state : toneOf(state)}`, STATES[state] ?? state);

function section(title, items, render, size = PAGE) {
  if (!items.length) return [];
  const count = place.listed[title] ?? size;
  const more = () => {
    place.listed[title] = count + PAGE;
    refresh();
    const [first] = [...part("panel").querySelectorAll("[data-section]")].filter(({ dataset }) => dataset.section === title).slice(count);
    (first.querySelector("button") ?? Object.assign(first, first.matches("button") || { tabIndex: -1 })).focus({ preventScroll: true });
  };
  const rows = items.slice(0, count).map((item) => render(item));
  for (const row of rows) row.dataset.section = title;
  const rest = items.length - count;
  return [tag("h3", "", title), ...rows, ...(rest > 0 ? [button("link", `more ${title}`, more, `Show more (${rest.toLocaleString("en")})`)] : [])];
}

function claimRow(claim, below = [], words = []) {
  const state = shownState(claim);
  const line = tag("span", "line", tag("bdi", "", marked(claim.text, words)), badge(state));
  return button(`row ${toneOf(state)}`, claim.id, () => pick({ claim: claim.id }), line, ...below);
}

function entityRow({ node, count }, words = []) {
  const line = tag("span", "line", tag("bdi", "", marked(node.name, words)), tag("span", "faint", counted(count, "claim")));
  return button("row", node.name, () => pick({ node: node.id }), line);
}

function conflictCard({ status, question, sides, outcome }) {
  const rows = sides.slice(0, PAGE).map(asKnown).filter(Boolean).map((side) => claimRow(side));
  const remark = outcome || (status === "suspected" && "Suspected, and not yet confirmed");
  return tag("div", `conflict ${status}`, tag("b", "", shortened(question, 300)), rows, remark && note(remark));
}

function quoteCard({ text, speaker, at, source, trusted = true }, words) {
  const cite = `${speaker} · ${at} · ${source}${trusted ? "" : " · from outside, not trusted"}`;
  return tag("blockquote", "", tag("q", "", words ? marked(text, words) : text), tag("cite", "", cite));
}

function overview() {
  const known = claims.filter(isKnown);
  if (!known.length) {
    const advice = claims.length ? "Move “As known on” to the right." : `This memory holds no claims.${passages.length ? " Search finds what was said." : ""}`;
    return [tag("h2", "", "Nothing is known"), note(advice)];
  }
  const raised = [...new Set(known.flatMap((claim) => claim.conflicts))].map((position) => conflicts[position]);
  const having = (status) => raised.filter((conflict) => conflict.status === status).reverse();
  return [
    tag("h2", "", "Overview"),
    note("Choose an entity for its timeline, or a claim for its evidence."),
    ...section("Open conflicts", having("open"), conflictCard, 4),
    ...section("Suspected conflicts", having("suspected"), conflictCard, 4),
    ...section("Entities", busiest(nodes), entityRow, 12),
  ];
}

function results(query) {
  const words = wordsOf(query);
  const found = search(words);
  const row = ({ claim, quote }) => claimRow(claim, quote ? [tag("small", "", tag("q", "", marked(quote.text, words)))] : [], words);
  const sections = [
    ...section("Entities", found.entities, (entity) => entityRow(entity, words), 8),
    ...section("Claims", found.claims, row, 12),
    ...section("What was said", found.passages, (passage) => quoteCard(passage, words), 12),
  ];
  const advice = clocks.known < present().known ? "Try other words, or move “As known on” to the right." : "Try other words.";
  return [
    tag("h2", "", "Search"),
    ...(sections.length ? sections : [note(`Nothing matches. ${advice}`)]),
    ...(data.unsearched ? [note(`${counted(data.unsearched, "older message")} did not fit in this page, and only their claims are searched.`)] : []),
  ];
}

// Returns the times between which the bulk lie, so that one from long ago does not squeeze all the others together.
function axisOf(times) {
  const sorted = [...new Set(times)].sort((a, b) => a - b);
  const [low, high] = [0.25, 0.75].map((share) => sorted[Math.floor(share * sorted.length)]);
  const reach = sorted.length < 8 ? Infinity : 3 * (high - low);
  const bulk = sorted.filter((at) => low - reach <= at && at <= high + reach);
  return { first: bulk[0], last: bulk.at(-1), startsEarlier: sorted[0] < bulk[0] };
}

function timeline(node) {
  const since = (claim) => claim.start ?? claim.end;
  const known = distinct(node.claims.filter(isKnown));
  const dated = known.filter((claim) => since(claim) !== null).sort((a, b) => since(a) - since(b));
  const times = dated.flatMap((claim) => [claim.start, claim.end]).filter((at) => at !== null);
  const { first, last, startsEarlier } = axisOf([...times, present().valid[0]]);
  const margin = (last - first) / 25 || DAY;
  const percent = (at) => Math.max(0, Math.min(100, (100 * (at - first + margin)) / (last - first + 2 * margin)));
  const mark = (name, className, from, until) => {
    const element = tag(name, className);
    element.style.left = `${percent(from)}%`;
    if (until !== undefined) element.style.right = `${100 - percent(until)}%`;
    return element;
  };
  // An event is remembered ever after, but it is drawn only where it happened.
  const bars = (claim) => {
    const whole = [claim.start ?? -Infinity, claim.end ?? Infinity];
    if (claim.is_event) return [mark("i", `event ${toneOf(shownState(claim))}`, ...whole)];
    const phases = claim.phases.map(([from, state], at) => mark("i", toneOf(state), from ?? -Infinity, claim.phases[at + 1]?.[0] ?? Infinity));
    return [mark("i", "", ...whole), ...phases.filter((bar) => bar.className !== "other")];
  };
  const row = (claim) => claimRow(claim, [tag("span", "span", tag("small", "", claim.when), tag("span", "track", bars(claim), mark("b", "", clocks.valid[0])))]);
  const undated = (claim) => claimRow(claim, claim.quotes.slice(0, 1).map((at) => tag("small", "", `said ${quotes[at].at.slice(0, 10)}`)));
  const [title, ...rows] = section("Timeline", dated, row);
  const axis = tag("div", "span axis", tag("span", ""), tag("span", "line", tag("span", "", `${startsEarlier ? "… " : ""}${dayOf(first)}`), tag("span", "", dayOf(last))));
  const summary = note([node.type, counted(known.length, "claim")].filter(Boolean).join(" · "));
  return [back(), tag("h2", "", node.name), summary, ...(title ? [title, axis, ...rows] : []), ...section("Without a date", known.filter((claim) => since(claim) === null), undated)];
}

function evidence(id) {
  const claim = asKnown(id);
  if (!claim) return [back(), tag("h2", "", versions.get(id)[0].text), note("This was not known then. Move “As known on” to see it.")];
  const ends = [...new Set([claim.subject, claim.object])].map((end) => nodes[end]).filter((node) => !node.isValue);
  const chips = ends.map((node) => button("chip", node.name, () => pick({ node: node.id }), shortened(node.name, 40)));
  const quote = (at) => quoteCard(quotes[at]);
  return [
    back(),
    tag("h2", "", claim.text),
    tag("p", "", badge(shownState(claim)), " ", claim.when),
    ...section("Evidence", claim.quotes, quote),
    ...section("Ended by", claim.ended_by === null ? [] : [claim.ended_by], quote),
    ...section("Likely replaced by", claim.outdated_by, quote),
    ...section("Conflicts", claim.conflicts, (position) => conflictCard(conflicts[position])),
    tag("h3", "", "Timelines"),
    tag("div", "chips", chips),
    tag("h3", "", "Record"),
    note(claim.about),
    note(claim.id),
  ];
}
