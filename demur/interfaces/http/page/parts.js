// The pieces that the views share. Stored text only ever becomes text nodes.

export const part = (id) => document.getElementById(id);

export function tag(name, className, ...children) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (className, onclick, ...children) => Object.assign(tag("button", className, ...children), { onclick, type: "button" });
export const note = (...text) => tag("p", "faint", text);
export const text = (stored) => tag("bdi", "", stored);
export const badge = (tone, word) => tag("span", `badge ${tone}`, word);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const notice = (title, ...body) => tag("div", "notice", tag("h2", "", title), body);

// A button that a key presses too. It shows the key.
export function keyed(key, className, onclick, label) {
  const element = button(className, onclick, tag("kbd", "", key.toUpperCase()), label);
  element.firstChild.ariaHidden = true;
  element.ariaKeyShortcuts = key;
  return element;
}

// A second click, or a key held down, must not fall on what has only just appeared. So presses count only once
// it has been in view for a moment, and one that comes too soon puts that moment off.
const SEEN_MS = 800;
const QUIET_MS = 550;
let readyAt = 0;
let isBusy = false;

export function hold(element) {
  readyAt = performance.now() + SEEN_MS;
  element.getAnimations({ subtree: true }).forEach((animation) => animation.cancel());
  for (const choice of element.querySelectorAll(".choice")) choice.animate({ opacity: [0.35, 0.35, 1], offset: [0, 0.85] }, SEEN_MS);
}

export function isTooSoon({ timeStamp }) {
  if (!isBusy && timeStamp >= readyAt) return false;
  readyAt = Math.max(readyAt, timeStamp + QUIET_MS);
  return true;
}

export const deliberate = (action) => async (event) => {
  event.preventDefault();
  if (isTooSoon(event)) return;
  isBusy = true;
  try {
    await action();
  } finally {
    isBusy = false;
  }
};

export const isDeciding = () => isBusy;

export function say(message, { failed = false, action } = {}) {
  const close = Object.assign(button("link", () => part("toast").replaceChildren(), "✕"), { ariaLabel: "Close this message" });
  part("toast").replaceChildren(tag("div", failed ? "failed" : "", tag("span", "", message), action, close));
  hold(part("toast"));
}

export function sayFailure({ status, message }) {
  const advice = status === 403 ? " Ask a reviewer or an owner." : "";
  say(status && status < 500 ? `Nothing was changed. ${message}${advice}` : `${message} That may not have been saved.`, { failed: true });
}

const PRECISIONS = { year: { year: "numeric" }, month: { year: "numeric", month: "long" }, day: { dateStyle: "medium" } };

export const day = (time, precision) => new Date(time.slice(0, 10)).toLocaleDateString(undefined, { ...PRECISIONS[precision ?? "day"], timeZone: "UTC" });
export const moment = (time) => (time.includes("T00:00:00") ? day(time) : new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));

// When a claim holds, as far as anyone has said.
export function period(claim) {
  const from = claim.valid_from_basis === "stated" && day(claim.valid_from, claim.valid_from_precision);
  const until = claim.valid_until && day(claim.valid_until, claim.valid_until_precision);
  if (until) return from ? `${from} to ${until}` : `until ${until}`;
  return from ? `${claim.is_event ? "" : "since "}${from}` : "";
}

export const ORIGINS = { agent: "an agent's word", system: "from a trusted system", untrusted: "from outside, not trusted" };

export function audience(scope) {
  const [kind, name] = scope.split(/:(.*)/s);
  return { user: "private", session: "private to one conversation", global: "shared with everyone" }[kind] ?? `shared in ${name}`;
}

const AROUND = 220;

// A turn, with a quote marked if it holds it. A long one is cut down to what is near the quote.
export function excerpt(turn, wanted = "") {
  const quote = turn.includes(wanted) ? wanted : "";
  const at = turn.indexOf(quote);
  const [before, after] = [[...turn.slice(0, at)], [...turn.slice(at + quote.length)]];
  return tag(
    "bdi",
    "words",
    before.length > AROUND && "…",
    before.slice(-AROUND).join(""),
    quote && tag("mark", "", quote),
    after.slice(0, AROUND).join(""),
    after.length > AROUND && "…",
  );
}

export const turn = (className, { speaker, at }, words) =>
  tag("blockquote", `turn ${className}`, tag("cite", "", tag("b", "", text(speaker)), " ", tag("time", "", moment(at))), words);
