// The inbox: one question at a time, with its sides, and the ways to settle it.

import { ORIGINS, audience, badge, button, day, deliberate, excerpt, hold, isTooSoon, keyed, moment, note, notice, part, period, say, sayFailure, tag, text, turn } from "./parts.js";
import { call } from "./server.js";

const KINDS = {
  open: ["Dispute", "Until this is settled, agents are not given either answer as a fact."],
  suspected: ["Suspected", "These may clash. Until this is settled, agents are told that there is a doubt."],
  change: ["Likely change", "Until this is settled, agents are told that the first may be out of date."],
};
const QUEUE_PAGE = 50;

let queue = [];
let shown = null; // the item on the card, as the reader saw it
let listed = QUEUE_PAGE;
let showing = 0; // counts calls of `show`, so that a slow one cannot overtake a later

const gist = (item) => item && [item.id, item.kind, ...item.sides.map((side) => side.id)].join();
const position = () => queue.findIndex((item) => item.id === shown?.id);

export async function refresh(wanted) {
  const place = Math.max(0, position());
  queue = await call("page/inbox");
  part("count").textContent = queue.length;
  part("count").hidden = !queue.length;
  const next = queue.find((item) => item.id === (wanted ?? shown?.id)) ?? queue[Math.min(place, queue.length - 1)];
  await show(next);
  if (part("past").open) await listDecided();
}

// The card stays as it is, with whatever is typed into it, unless its question has gone or changed.
async function show(item) {
  const mine = ++showing;
  const talks = await Promise.all((item?.sides ?? []).map((side) => call("page/talk", { claim_id: side.id })));
  if (mine !== showing) return;
  const [isSame, hadFocus] = [item && gist(item) === gist(shown), part("card").contains(document.activeElement)];
  shown = item;
  if (isSame) {
    // The talk may have gone on, or some of it may have been forgotten.
    part("card").querySelectorAll(".talk").forEach((old, at) => {
      const latest = talkAround(item.sides[at], talks[at]);
      if (latest.isEqualNode(old)) return;
      old.replaceWith(latest);
      hold(part("card"));
    });
    return list();
  }
  part("card").replaceChildren(...(item ? card(item, talks) : [nothingWaits()]));
  list();
  if (item) hold(part("card")); // an empty inbox is redrawn at every look, and must not hold up the other views
  if (hadFocus) part("card").focus({ preventScroll: true });
  if (!part("inbox-view").hidden) scrollTo(0, 0);
}

const go = (item) => show(item).catch(({ message }) => say(message, { failed: true }));
const step = (by) => () => go(queue.at((position() + by) % queue.length));

const nothingWaits = () =>
  notice("Nothing to settle", tag("p", "", "When two statements disagree, the question appears here. Meanwhile you can ", Object.assign(tag("a", "", "see what is known"), { href: "#me" }), "."));

function card(item, talks) {
  const [kind, effect] = KINDS[item.kind];
  const reason = Object.assign(tag("input", "reason"), { placeholder: "Why? (optional)", ariaLabel: "Why, for the record" });
  const choose = (choice) => deliberate(() => decide(item, { ...choice, reason: reason.value.trim() || null }));
  const isChange = item.kind === "change";
  const every = item.sides.length > 2;
  const keep = (side, at) => {
    if (isChange && !at) return null;
    const press = ["choice primary", choose({ keep: side.id }), isChange ? "Yes, this holds now" : "Keep this"];
    return at < 9 ? keyed(`${at + 1}`, ...press) : button(...press);
  };
  const sides = tag("div", "sides", item.sides.map((side, at) => sideCard(side, talks[at], keep(side, at))));
  const choices = tag("div", "choices", keyed("b", "choice", choose({ keep: "both" }), every ? "All are true" : isChange ? "No, both are true" : "Both are true"));
  if (!isChange) {
    const dated = keyed("c", "choice", () => askWhen(item, choices, choose), "It changed on…");
    choices.append(keyed("n", "choice", choose({ keep: "neither" }), every ? "None is" : "Neither is"), dated);
  }
  choices.append(reason);
  const steps = tag("div", "steps", tag("span", "faint place"), keyed("k", "quiet", step(-1), "Back"), keyed("j", "quiet", step(1), "Skip"));
  const isChallenge = item.kind === "suspected" && item.reason === "weaker_authority";
  return [
    tag("div", "top", badge(item.kind, kind), steps),
    tag("h2", "", text(item.question)),
    note(isChallenge ? "Until this is settled, the better-founded side stands, and agents are told of the doubt." : effect),
    sides,
    choices,
  ];
}

function talkAround(claim, talk) {
  const said = claim.evidence.at(-1);
  const turns = talk.length ? talk : said ? [{ ...said, text: said.quote, quoted: true }] : [];
  return tag("div", "talk", turns.map((one) => (one.quoted ? turn("quoted", one, excerpt(one.text, said.quote)) : turn("around", one, excerpt(one.text)))));
}

function sideCard(claim, talk, keep) {
  const others = [...new Set(claim.evidence.slice(0, -1).map(({ speaker, at }) => `${speaker} on ${day(at)}`))];
  return tag(
    "section",
    "side",
    tag("h3", "", text(claim.text)),
    note([period(claim), ORIGINS[claim.origin], audience(claim.scope_key)].filter(Boolean).join(" · ")),
    talkAround(claim, talk),
    others.length > 0 && note(`Also said by ${others.slice(-3).join(", ")}${others.length > 3 ? " and others" : ""}.`),
    keep,
  );
}

// While a date is asked for, no other choice can be made, so a half-typed one is never dropped.
function askWhen(item, choices, choose) {
  const last = item.sides.at(-1);
  const side = tag("select", "", item.sides.map((claim) => new Option(claim.text, claim.id, false, claim === last)));
  const date = Object.assign(tag("input", ""), { type: "date", required: true, min: "1000-01-01", max: "9998-12-31" });
  date.value = last.evidence.at(-1)?.at.slice(0, 10) ?? "";
  const keeps = [...part("card").querySelectorAll(".side button")];
  const cancel = () => {
    keeps.forEach((keep) => (keep.disabled = false));
    form.replaceWith(choices);
    hold(part("card"));
    part("card").focus({ preventScroll: true });
  };
  const form = tag(
    "form",
    "choices when",
    tag("label", "", "What holds now", side),
    tag("label", "", "Since", date),
    tag("button", "choice primary", "Save the change"),
    button("", cancel, "Cancel"),
    note("The other side stays on record as true until that day."),
  );
  form.onsubmit = (event) => choose({ keep: side.value, changed_at: startOf(date.value) })(event);
  form.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  keeps.forEach((keep) => (keep.disabled = true));
  choices.replaceWith(form);
  hold(form);
  date.focus();
}

// Midnight where the reader is.
function startOf(date) {
  const minutes = -new Date(`${date}T00:00`).getTimezoneOffset();
  return `${date}T00:00${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16)}`;
}

function outcome({ sides, kept, changed_at }) {
  if (kept.length !== 1) return kept.length ? "Both are kept." : "Neither is kept.";
  const { text } = sides.find((side) => side.id === kept[0]);
  return changed_at ? `Since ${day(changed_at)}: ${text}.` : `Kept: ${text}.`;
}

async function decide(item, { keep, changed_at, reason }) {
  const seen = item.sides.map((side) => side.id);
  const kept = { both: seen, neither: [] }[keep] ?? [keep];
  const made =
    item.kind === "change"
      ? call(keep === "both" ? "v1/dismiss" : "v1/confirm", { conflict_id: item.id, reason })
      : call("v1/resolve", { conflict_id: item.id, keep, changed_at, reason, seen });
  const done = () => say(text(outcome({ ...item, kept, changed_at })), { action: keyed("u", "choice", undo(item), "Undo") });
  await made.then(done, sayFailure);
  await refresh().catch(() => {}); // the page's next look at the server says what is wrong
}

const undo = (item) =>
  deliberate(async () => {
    const undone = await call("v1/reopen", { conflict_id: item.id, confirm: false }).catch(sayFailure);
    if (undone) say("Undone. It is in the inbox again.");
    await refresh(undone?.id).catch(() => {});
  });

function list() {
  const focused = part("queue").contains(document.activeElement) && document.activeElement.value;
  const row = (item) =>
    Object.assign(button("row", () => go(item), tag("i", `dot ${item.kind}`), tag("span", "", text(item.question), tag("small", "", KINDS[item.kind][0]))), {
      value: item.id,
      ariaCurrent: item.id === shown?.id,
    });
  const rows = queue.slice(0, listed).map(row);
  const more = () => {
    listed += QUEUE_PAGE;
    list();
  };
  if (queue.length > listed) rows.push(button("link", more, `Show more (${queue.length - listed})`));
  part("queue").replaceChildren(...(rows.length ? rows : [note("No questions.")]));
  rows.find(({ value }) => value === focused)?.focus();
  part("card").querySelector(".place")?.replaceChildren(`${position() + 1} of ${queue.length}`);
  for (const control of part("card").querySelectorAll(".steps button")) control.disabled = queue.length < 2;
}

async function listDecided() {
  const row = (item) =>
    tag("div", "row", tag("span", "", text(item.question), tag("small", "", text(`${outcome(item)} ${item.by}, ${moment(item.at)}`))), button("choice", undo(item), "Undo"));
  const rows = (await call("page/decided")).map(row);
  part("decided").replaceChildren(...(rows.length ? rows : [note("Nothing has been decided yet.")]));
  hold(part("decided"));
}

part("past").ontoggle = () => {
  if (!part("past").open) return;
  part("decided").replaceChildren(note("Loading…"));
  listDecided().catch(({ message }) => part("decided").replaceChildren(note(message)));
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, select, form");
  if (part("inbox-view").hidden || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]:enabled`);
  if (control) {
    event.preventDefault();
    control.onclick(event);
  } else if (event.key.length === 1) {
    isTooSoon(event); // the reader may still be typing into a field that has just gone
  }
});
