// "What do you know about me?": each fact, why it is believed, and correcting, pinning and forgetting it.

import { ORIGINS, audience, badge, button, counted, deliberate, excerpt, hold, moment, note, notice, part, period, say, sayFailure, tag, text, turn } from "./parts.js";
import { call } from "./server.js";

const PAGE = 50;
const QUOTES_SHOWN = 8;
// The labels that are worth a badge, each with its tone and its words.
const LABELS = {
  disputed: ["open", "in dispute"],
  challenged: ["suspected", "in doubt"],
  outranked: ["suspected", "overruled"],
  outdated: ["change", "may be out of date"],
  untrusted: ["suspected", "not trusted"],
  sensitive: ["", "secret"],
  pinned: ["pinned", "pinned"],
  superseded: ["", "replaced"],
  ended: ["", "ended"],
  expired: ["", "expired"],
  retracted: ["", "withdrawn"],
  rejected: ["", "rejected"],
  not_yet_valid: ["", "yet to come"],
  low_confidence: ["", "unsure"],
};
const GIVES_WAY_TO = { ended: "disputed", challenged: "outranked" };
const DECISIONS = { resolution: "Settled", reopening: "Reopened", retraction: "Withdrawn", approval: "Approved", mark: "Marked", confirmation: "Change confirmed", dismissal: "Change dismissed" };

let limit = PAGE;
let asking = 0; // counts searches, so that a slow one cannot overtake a later
let rows = new Map(); // by what each shows. One that has not changed is kept, open or not, with what is typed in it

export async function refresh() {
  const [mine, query] = [++asking, part("query").value.trim()];
  const found = await call("page/facts", { query, past: part("with-past").checked, limit });
  if (mine !== asking) return;
  const [before, focused] = [rows, document.activeElement];
  const opened = new Set([...before.values()].filter((row) => row.open).map((row) => row.dataset.id));
  rows = new Map();
  const section = (title, items, render) => {
    const kept = (item) => {
      const key = JSON.stringify({ ...item, score: 0 });
      return rows.set(key, before.get(key) ?? Object.assign(render(item), { open: opened.has(item.id) })).get(key);
    };
    return items.length ? [tag("h3", "", title), tag("div", "list", items.map(kept))] : [];
  };
  const more = () => {
    limit += PAGE;
    search();
  };
  const sections = [
    ...section("About you", found.own, fact),
    ...section("About other people and things", found.others, fact),
    ...(found.more ? [button("link more", more, `Show more (${found.more.toLocaleString("en")})`)] : []),
    ...section("Related", found.related, fact),
    ...section("From conversations", found.passages, passage),
  ];
  const empty = query ? notice("Nothing matches", tag("p", "", "Try other words, or include what no longer holds.")) : notice("Nothing is known yet", tag("p", "", "Facts appear here as your agents talk with you."));
  part("facts").replaceChildren(...(sections.length ? sections : [empty]));
  const row = [...rows.values()].find(({ dataset }) => dataset.id && dataset.id === focused.closest("details")?.dataset.id);
  (focused.isConnected ? focused : row?.firstChild)?.focus({ preventScroll: true });
}

const search = () => refresh().catch(({ message }) => part("facts").replaceChildren(notice("The search failed", tag("p", "", message))));

// Makes a change, says how it went, and shows what it left.
const changing = (path, body, done) =>
  deliberate(async () => {
    part("dialog").close();
    await call(path, body()).then(() => say(done), sayFailure);
    await search();
  });

function badges({ labels }) {
  const shown = labels.filter((label) => !labels.includes(GIVES_WAY_TO[label]));
  return shown.filter((label) => label in LABELS).map((label) => badge(...LABELS[label]));
}

function fact(claim) {
  const body = tag("div", "body", note("Loading…"));
  const row = tag("details", "", tag("summary", "", tag("span", "", text(claim.text), " ", badges(claim)), tag("small", "", period(claim))), body);
  row.dataset.id = claim.id;
  row.ontoggle = async () => {
    if (!row.open) return;
    body.replaceChildren(...(await call("page/why", { claim_id: claim.id }).then(explained, ({ message }) => [note(message)])));
  };
  return row;
}

function explained({ claim, ended_by, unsettled, decisions }) {
  const { evidence } = claim;
  const quote = (said) => turn("quoted", said, excerpt(said.quote));
  const isPinned = claim.labels.includes("pinned");
  const pinning = isPinned ? "Unpinned." : "Pinned. It now comes first in what agents are told about you.";
  const actions = tag(
    "div",
    "choices",
    !claim.labels.includes("sensitive") && button("", () => askValue(claim, actions), "Correct…"),
    button("", changing("v1/mark", () => ({ claim_id: claim.id, pinned: !isPinned }), pinning), isPinned ? "Unpin" : "Pin"),
    button("danger", () => preview({ claim: claim.id }), "Forget…"),
  );
  const details = Object.entries(claim.details).map(([role, value]) => `${role}: ${value}`);
  return [
    ...evidence.slice(-QUOTES_SHOWN).map(quote),
    ...(ended_by ? [note("It ended with:"), quote(ended_by)] : []),
    ...unsettled.map(({ id, question }) => tag("p", "", text(question), " ", Object.assign(tag("a", "", "Settle it"), { href: `#inbox/${id}` }))),
    ...decisions.filter(({ action }) => action in DECISIONS).map(({ action, by, at, reason }) => note(text(`${DECISIONS[action]} by ${by}, ${moment(at)}${reason && `: ${reason}`}`))),
    note(text([...details, evidence.length > 1 && `said ${evidence.length} times`, ORIGINS[claim.origin], audience(claim.scope_key)].filter(Boolean).join(" · "))),
    actions,
  ];
}

function askValue(claim, actions) {
  const value = Object.assign(tag("input", ""), { value: claim.object, required: true });
  const cancel = () => {
    form.replaceWith(actions);
    actions.firstChild.focus();
  };
  const form = tag("form", "choices when", tag("label", "", text(`In place of “${claim.object}”`), value), tag("button", "primary", "Save"), button("", cancel, "Cancel"));
  const at = claim.text.lastIndexOf(claim.object);
  const sentence = (right) => (at < 0 ? right : claim.text.slice(0, at) + right + claim.text.slice(at + claim.object.length));
  const save = changing("v1/correct", () => ({ claim_id: claim.id, object: value.value.trim(), evidence: sentence(value.value.trim()) }), "Corrected. The old value stays on record, as withdrawn.");
  form.onsubmit = (event) => (value.value.trim() === claim.object ? (event.preventDefault(), cancel()) : save(event));
  form.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  actions.replaceWith(form);
  value.select();
  value.focus();
}

function passage(hit) {
  const forget = button("danger", () => preview({ source: hit.sources[0] }), "Forget this message…");
  return tag("div", "passage", turn("around", hit, excerpt(hit.text)), badges(hit), forget);
}

// Shows all that forgetting would erase, and erases it only if that is still all.
async function preview(target) {
  const look = () => call("page/preview", target);
  const gist = ({ claims, sources, turns }) => JSON.stringify([claims.map(({ id }) => id), sources, turns]);
  const found = await look().catch(sayFailure);
  if (!found) return;
  const { turns } = found;
  const words = ({ runs }) => runs.map((run, at) => (at % 2 ? tag("mark", "", text(run)) : excerpt(run)));
  const erase = deliberate(async () => {
    try {
      if (gist(await look()) !== gist(found)) return await preview(target);
      await call("v1/forget", target);
      say("Forgotten.");
    } catch (error) {
      sayFailure(error);
    }
    part("dialog").close();
    await search();
  });
  const cancel = button("", () => part("dialog").close(), "Keep it");
  part("dialog").replaceChildren(
    tag(
      "div",
      "",
      Object.assign(tag("h2", "", "Forget this for good?"), { id: "dialog-title" }),
      note("This cannot be undone. If someone repeats it, it is not learned again."),
      found.claims.length > 0 && [tag("h3", "", `Erases ${counted(found.claims.length, "fact")}`), tag("ul", "", found.claims.map((claim) => tag("li", "", text(claim.text))))],
      tag("h3", "", `Erases words from ${counted(found.sources.length, "message")}`),
      turns.map((source) => turn("around", source, words(source))),
      found.sources.length > turns.length && note(`And ${found.sources.length - turns.length} more.`),
      found.kept_in.map((scope) => note(text(`A copy stays, ${audience(scope)}, where you may not forget. Ask a reviewer.`))),
      tag("div", "choices", cancel, button("choice primary danger", erase, "Forget for good")),
    ),
  );
  if (!part("dialog").open) part("dialog").showModal();
  cancel.focus({ preventScroll: true });
  hold(part("dialog"));
}

let typing;
part("query").oninput = part("with-past").onchange = () => {
  clearTimeout(typing);
  limit = PAGE;
  typing = setTimeout(search, 200);
};
part("dialog").onclose = () => part("dialog").open || part("dialog").replaceChildren();
