// Signing in, moving between the views, and keeping them up to date.

import * as inbox from "./inbox.js";
import * as me from "./me.js";
import { isDeciding, part, tag } from "./parts.js";
import { call, token } from "./server.js";

const LOOK_EVERY_MS = 4000;
const VIEWS = ["inbox", "me", "explorer"];

let isIn = false;
let lastCounts;
let frame; // a promise of the explorer's window

async function explore() {
  const data = await call("page/explorer");
  frame ??= new Promise((loaded) => {
    const element = Object.assign(tag("iframe", ""), { title: "Explorer", src: "explorer", sandbox: "allow-scripts" });
    element.onload = () => loaded(element.contentWindow);
    part("explorer-view").replaceChildren(element);
  });
  (await frame).postMessage(data, "*"); // a sandboxed frame has no origin to name
}

function reveal(id) {
  for (const section of document.querySelector("main").children) section.hidden = section.id !== id;
  part("tabs").hidden = part("who").hidden = !isIn;
}

function route() {
  const [view, item] = location.hash.slice(1).split("/");
  return VIEWS.includes(view) ? [view, item] : ["inbox"];
}

const refresh = (view, item) => Promise.all([inbox.refresh(item), view === "me" && me.refresh(), view === "explorer" && explore()]);

// Says what is wrong, until something goes right.
async function attempt(action) {
  try {
    await action();
    part("trouble").hidden = true;
  } catch (error) {
    if (error.status === undefined) throw error;
    if (error.status === 401) return askForToken(token.get() ? "That token is not known here." : "");
    lastCounts = undefined;
    part("trouble").textContent = `${error.message} This page keeps trying.`;
    part("trouble").hidden = false;
  }
}

function askForToken(fault) {
  isIn = false;
  token.clear();
  reveal("entry");
  part("trouble").hidden = true;
  part("entry-error").textContent = fault;
  part("token").focus();
}

async function open() {
  const [view, item] = route();
  for (const link of part("tabs").children) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  part("toast").replaceChildren();
  reveal(`${view}-view`);
  await refresh(view, item);
}

async function enter() {
  const reader = await call("page/reader").catch((error) => (error.status === 400 ? { kind: "backend" } : Promise.reject(error)));
  if (!reader.user || reader.kind === "agent") return askForToken("That token is a program's. Sign in with a person's.");
  isIn = true;
  part("reader").textContent = reader.user;
  part("leave").hidden = !reader.kind;
  await open();
}

// The counts are cheap to ask for, and move when anything is said, settled or forgotten.
async function look() {
  if (!isIn) return part("entry").hidden && enter();
  const counts = JSON.stringify(await call("v1/stats"));
  if (counts === lastCounts || isDeciding()) return;
  await refresh(route()[0]);
  lastCounts = counts;
}

async function keepLooking() {
  if (!document.hidden || !isIn) await attempt(look);
  setTimeout(keepLooking, LOOK_EVERY_MS);
}

part("entry").onsubmit = (event) => {
  event.preventDefault();
  token.set(part("token").value.trim());
  location.reload(); // nothing of an earlier reader stays on the page
};
part("leave").onclick = () => {
  token.clear();
  location.reload();
};
addEventListener("hashchange", () => isIn && attempt(open));
for (const id of ["card", "facts", "explorer-view"]) part(id).append(tag("p", "notice faint", "Loading…"));
keepLooking();
