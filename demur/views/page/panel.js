// What the panel beside the graph says. Stored text only ever becomes text nodes.
"use strict";

const PAGE = 40;

function tag(name, className, ...children) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (className, onclick, ...children) => Object.assign(tag("button", className, ...children), { onclick });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const badge = (state) => tag("span", `state ${toneOf(state)}`, state.replaceAll("_", " "));
const note = (text) => tag("p", "faint", text);
const back = () => button("link back", () => pick({}), "← Overview");

function section(title, items, render, size = PAGE) {
  if (!items.length) return [];
  const page = (from) => {
    const rest = items.length - from - size;
    const more = button("link", () => more.replaceWith(...page(from + size)), `Show more (${rest.toLocaleString("en")})`);
    return [...items.slice(from, from + size).map(render), ...(rest > 0 ? [more] : [])];
  };
  return [tag("h3", "", title), ...page(0)];
}

function claimRow(claim, ...below) {
  const state = stateOf(claim);
  const line = tag("span", "line", tag("bdi", "", shortened(claim.text, 160)), badge(state));
  return button(`row ${toneOf(state)}`, () => pick({ claim: claim.id }), line, ...below);
}

function entityRow({ node, count }) {
  const line = tag("span", "line", tag("bdi", "", shortened(node.name, 80)), tag("span", "faint", counted(count, "claim")));
  return button("row", () => pick({ node: node.id }), line);
}

function conflictCard({ status, question, sides, outcome }) {
  const rows = sides.slice(0, PAGE).map(asKnown).filter(Boolean).map((side) => claimRow(side));
  const remark = outcome || (status === "suspected" && "Suspected, and not yet confirmed");
  return tag("div", `conflict ${status}`, tag("b", "", shortened(question, 300)), rows, remark && note(remark));
}

function quoteCard(position) {
  const { text, speaker, at, source } = quotes[position];
  return tag("blockquote", "", tag("q", "", text), tag("cite", "", `${speaker} · ${at} · ${source}`));
}

function overview() {
  const known = claims.filter(isKnown);
  if (!known.length) return [tag("h2", "", "Nothing is known"), note(claims.length ? "Move record time forward." : "This memory holds no claims.")];
  const raised = [...new Set(known.flatMap((claim) => claim.conflicts))].map((position) => conflicts[position]);
  const having = (status) => raised.filter((conflict) => conflict.status === status).reverse();
  return [
    tag("h2", "", "Overview"),
    note("Click an entity for its timeline, or an edge for its evidence."),
    ...section("Open conflicts", having("open"), conflictCard, 4),
    ...section("Suspected conflicts", having("suspected"), conflictCard, 4),
    ...section("Entities", busiest(nodes), entityRow, 12),
  ];
}

function results(query) {
  const found = search(query);
  if (!found.entities.length && !found.claims.length) return [note("Nothing known at this record time matches.")];
  return [
    tag("h2", "", "Search"),
    ...section("Entities", found.entities, entityRow, 8),
    ...section(counted(found.claims.length, "claim"), found.claims, (claim) => claimRow(claim)),
  ];
}

function timeline(node) {
  const since = (claim) => claim.start ?? claim.end ?? -Number.MAX_VALUE;
  const known = node.claims.filter(isKnown).sort((a, b) => since(a) - since(b));
  const times = [...known.flatMap((claim) => [claim.start, claim.end]).filter((at) => at !== null), clocks.valid];
  const first = times.reduce((a, b) => Math.min(a, b));
  const last = times.reduce((a, b) => Math.max(a, b));
  const margin = (last - first) / 25 || DAY;
  const percent = (at) => Math.max(0, Math.min(100, (100 * (at - first + margin)) / (last - first + 2 * margin)));
  const mark = (name, className, from, until) => {
    const element = tag(name, className);
    element.style.left = `${percent(from)}%`;
    if (until !== undefined) element.style.right = `${100 - percent(until)}%`;
    return element;
  };
  const row = (claim) => {
    const held = claim.phases
      .map(([from, state], at) => mark("i", toneOf(state), from ?? -Infinity, claim.phases[at + 1]?.[0] ?? Infinity))
      .filter((bar) => bar.className !== "other");
    const whole = mark("i", "", claim.start ?? -Infinity, claim.end ?? Infinity);
    return claimRow(claim, tag("span", "track", whole, held, mark("b", "", clocks.valid)), tag("small", "", claim.when));
  };
  const [title, ...rows] = section("Timeline", known, row);
  const axis = tag("div", "line axis", tag("span", "", dayOf(first)), tag("span", "", dayOf(last)));
  const summary = note([node.type, counted(known.length, "claim")].filter(Boolean).join(" · "));
  return [back(), tag("h2", "", node.name), summary, ...(title ? [title, axis, ...rows] : [])];
}

function evidence(id) {
  const claim = asKnown(id);
  if (!claim) return [back(), tag("h2", "", versions.get(id)[0].text), note("Not known at this record time.")];
  const ends = [...new Set([claim.subject, claim.object])].map((end) => nodes[end]).filter((node) => !node.isValue);
  const chips = ends.map((node) => button("chip", () => pick({ node: node.id }), shortened(node.name, 40)));
  return [
    back(),
    tag("h2", "", claim.text),
    tag("p", "", badge(stateOf(claim)), " ", claim.when),
    ...section("Evidence", claim.quotes, quoteCard),
    ...section("Ended by", claim.ended_by === null ? [] : [claim.ended_by], quoteCard),
    ...section("Likely replaced by", claim.outdated_by, quoteCard),
    ...section("Conflicts", claim.conflicts, (position) => conflictCard(conflicts[position])),
    tag("h3", "", "Timelines"),
    tag("div", "chips", chips),
    tag("h3", "", "Record"),
    note(claim.about),
    note(claim.id),
  ];
}
