// The controls, and what they change.
"use strict";

const part = (id) => document.getElementById(id);

// Where the reader is: what is `picked` (a node's position, a claim's id, or neither), the query, how much of each
// section is listed, how far the panel is scrolled, and which button has the focus. `trail` has where they were.
const placeAt = (picked, query = "") => ({ picked, query, listed: {}, scroll: 0, focus: null });
let place = placeAt({});
let trail = [];
let centre;
let scrolledTo = 0; // by `refresh`, which may not get as far as the reader was

function redraw() {
  const chosen = claims.length ? neighbourhood(centre, place.picked.claim && asKnown(place.picked.claim)) : [];
  const isDrawn = chosen.length === cy.edges().length && chosen.every((claim) => cy.hasElementWithId(edgeId(claim)));
  if (!isDrawn) draw(chosen);
  part("extent").textContent = chosen.length < edgeCount ? `Showing a part, around ${shortened(nodes[centre].name, 30)}` : "";
}

function showClocks() {
  const [seconds, valid] = clocks.valid;
  const [day, time = "00:00"] = valid.split(" ");
  part("valid").value = Math.max(0, data.moments.findLastIndex(([at]) => at <= seconds));
  part("valid").ariaValueText = valid;
  if (part("valid-day").value !== day && document.activeElement !== part("valid-day")) part("valid-day").value = day;
  part("valid-time").value = `${time} UTC`;
  const known = data.stops[clocks.known];
  part("known").value = clocks.known;
  part("known").ariaValueText = part("known-day").value = known.includes(" ") ? `${known} UTC` : known;
}

function refresh() {
  const states = claims.filter(isKnown).map(stateOf).map(toneOf);
  const count = (wanted) => states.filter((state) => state === wanted).length.toLocaleString("en");
  part("tally").textContent = `${count("believed")} believed · ${count("disputed")} disputed`;
  showClocks();
  paint(place.picked, part("rest").checked);

  const hadFocus = part("panel").contains(document.activeElement);
  part("panel").replaceChildren(...panel());
  part("panel").scrollTop = place.scroll;
  scrolledTo = part("panel").scrollTop;
  if (hadFocus) focusPanel();
}

function focusPanel() {
  const buttons = [...part("panel").querySelectorAll("button")];
  (buttons.find(({ value }) => value === place.focus) ?? buttons[0] ?? part("panel")).focus({ preventScroll: true });
}

function panel() {
  const { picked, query } = place;
  if (picked.claim) return evidence(picked.claim);
  if (picked.node !== undefined) return timeline(nodes[picked.node]);
  return query.trim() ? results(query) : overview();
}

const isPicked = ({ picked }) => Object.keys(picked).length > 0;

function moveTo(next) {
  place = next;
  if (part("search").value !== place.query) part("search").value = place.query;
  const claim = place.picked.claim && asKnown(place.picked.claim);
  const target = claim && !cy.hasElementWithId(edgeId(claim)) ? claim.subject : place.picked.node;
  if (target !== undefined) {
    centre = target;
    redraw();
  }
  showPane("panel");
  refresh();
}

function leave() {
  if (part("panel").scrollTop !== scrolledTo) place.scroll = part("panel").scrollTop;
  trail.push(place);
}

function pick(picked) {
  leave();
  moveTo(placeAt(picked, place.query));
}

function goBack() {
  moveTo(trail.pop() ?? placeAt({}));
  focusPanel();
}

// A narrow window has room for the graph or the panel.
function showPane(name) {
  document.body.dataset.pane = name;
  for (const tab of part("panes").children) tab.ariaPressed = tab.value === name;
}

function setClocks(times) {
  Object.assign(clocks, times);
  refresh();
}

// In a large store another time may call for other neighbours, which are drawn once a slider is let go.
function settle() {
  redraw();
  refresh();
}

// Takes in a memory's data, or newer data of the same one. A clock at the present stays at the present.
function load(given) {
  const old = data && { ...present(), stop: data.stops[clocks.known], nodes };
  read(given);
  const moved = (id) => nodes.find(({ name, isValue }) => !isValue && name === old.nodes[id]?.name)?.id;
  if (old?.nodes.length) {
    const isLeft = ({ picked }) => (picked.claim ? versions.has(picked.claim) : picked.node === undefined || (picked.node = moved(picked.node)) !== undefined);
    trail = trail.filter(isLeft);
    if (!isLeft(place)) place = placeAt({}, place.query);
    if (clocks.valid === old.valid) clocks.valid = present().valid;
    clocks.known = clocks.known === old.known ? present().known : Math.max(0, data.stops.findLastIndex((at) => at <= old.stop));
    if (old.nodes.some(({ name }, id) => name !== nodes[id]?.name)) cy.elements().remove();
  } else {
    Object.assign(clocks, present());
    place = placeAt(data.asked ? { node: data.focus } : {}, place.query);
  }
  centre = (old && moved(centre)) ?? data.focus ?? busiest(nodes)[0]?.node.id ?? 0;
  part("reader").textContent = `as read by ${data.reader}`;
  part("valid").max = data.moments.length - 1;
  part("known").max = data.stops.length - 1;
  settle();
}

part("valid").oninput = ({ target }) => setClocks({ valid: data.moments[target.value] });
part("known").oninput = ({ target }) => setClocks({ known: target.valueAsNumber });
part("valid-day").oninput = ({ target }) => {
  if (target.value && target.validity.valid) setClocks({ valid: [target.valueAsNumber / 1000, target.value] });
};
part("valid-day").onblur = ({ target }) => (target.value = clocks.valid[1].split(" ")[0]); // not left half typed
part("valid").onchange = part("known").onchange = part("valid-day").onchange = narrow.onchange = settle;
part("present").onclick = () => {
  Object.assign(clocks, present());
  settle();
};
part("rest").onchange = refresh;
part("search").oninput = ({ target }) => {
  if (isPicked(place) || !place.query) leave();
  const isOver = !target.value && trail.length && !trail.at(-1).query;
  moveTo(isOver ? trail.pop() : placeAt({}, target.value));
};
part("search").onkeydown = ({ key, target }) => {
  if (key !== "Enter" || !target.value.trim()) return;
  if (isPicked(place)) pick({});
  else part("panel").querySelector(".row")?.click();
};
part("panel").onscroll = ({ target }) => {
  if (target.scrollTop !== scrolledTo) place.scroll = scrolledTo = target.scrollTop;
};
for (const type of ["focusin", "click"]) {
  part("panel").addEventListener(type, ({ target }) => (place.focus = target.closest("button")?.value), true);
}
part("panel").addEventListener("keydown", ({ key }) => key === "Escape" && goBack());
for (const tab of part("panes").children) tab.onclick = () => showPane(tab.value);

cy.on("tap", "edge", ({ target }) => pick({ claim: target.data("claim") }));
cy.on("tap", "node", ({ target }) => {
  const node = nodes[target.data("node")];
  const claim = node.isValue && node.claims.find(isKnown);
  pick(claim ? { claim: claim.id } : { node: node.id });
});
cy.on("mouseover mouseout", "node, edge", ({ type }) => (part("graph").style.cursor = type === "mouseover" ? "pointer" : ""));
cy.on("resize", fit);
matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;
addEventListener("message", ({ source, data: given }) => {
  if (source !== parent || !given?.moments) return;
  document.body.classList.add("hosted");
  load(given);
});

applyTheme();
showPane("panel");
load(JSON.parse(part("data").textContent));
