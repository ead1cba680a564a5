// The controls, and what they change.
"use strict";

const part = (id) => document.getElementById(id);
const validTimes = validStops();

let centre = data.focus ?? busiest(nodes)[0]?.node.id ?? 0;
let picked = data.asked ? { node: centre } : {}; // a node's position, a claim's id, or neither

function redraw() {
  if (!claims.length) return;
  const chosen = neighbourhood(centre, picked.claim && asKnown(picked.claim));
  const isDrawn = chosen.length === cy.edges().length && chosen.every((claim) => cy.hasElementWithId(edgeId(claim)));
  if (!isDrawn) draw(chosen);
  part("extent").textContent = chosen.length < edgeCount ? `Showing a part, around ${shortened(nodes[centre].name, 30)}` : "";
}

function refresh() {
  const states = claims.filter(isKnown).map(stateOf);
  const count = (wanted) => states.filter((state) => state === wanted).length.toLocaleString("en");
  part("tally").textContent = `${count("believed")} believed · ${count("disputed")} disputed`;

  part("valid").value = Math.max(0, validTimes.findLastIndex((at) => at <= clocks.valid));
  part("valid").ariaValueText = dayOf(clocks.valid);
  if (document.activeElement !== part("valid-day")) part("valid-day").value = dayOf(clocks.valid);
  part("known").value = clocks.known;
  const known = new Date(data.stops[clocks.known]).toISOString().slice(0, 19).replace("T", " ");
  part("known").ariaValueText = part("known-day").value = `${known} UTC`.replace(" 00:00:00 UTC", "");

  paint(picked, part("rest").checked);
  part("panel").replaceChildren(...panel());
}

function panel() {
  const query = part("search").value.trim();
  if (query) return results(query);
  if (picked.claim) return evidence(picked.claim);
  return picked.node === undefined ? overview() : timeline(nodes[picked.node]);
}

function pick(what) {
  picked = what;
  part("search").value = "";
  const claim = what.claim && asKnown(what.claim);
  const target = claim && !cy.hasElementWithId(edgeId(claim)) ? claim.subject : what.node;
  if (target !== undefined) {
    centre = target;
    redraw();
  }
  refresh();
  part("panel").scrollTop = 0;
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

part("reader").textContent = `as read by ${data.reader}`;
part("valid").max = validTimes.length - 1;
part("known").max = data.stops.length - 1;
part("valid").oninput = ({ target }) => setClocks({ valid: validTimes[target.value] });
part("known").oninput = ({ target }) => setClocks({ known: target.valueAsNumber });
part("valid-day").oninput = ({ target }) => {
  if (target.value && target.validity.valid) setClocks({ valid: target.valueAsNumber / 1000 });
};
part("valid").onchange = part("known").onchange = part("valid-day").onchange = settle;
part("present").onclick = () => {
  Object.assign(clocks, { valid: data.now, known: data.stops.length - 1 });
  settle();
};
part("rest").onchange = part("search").oninput = refresh;
part("search").onkeydown = ({ key, target }) => {
  if (key === "Enter" && target.value.trim()) part("panel").querySelector(".row")?.click();
};

cy.on("tap", "edge", ({ target }) => pick({ claim: target.data("claim") }));
cy.on("tap", "node", ({ target }) => {
  const node = nodes[target.data("node")];
  const claim = node.isValue && node.claims.find(isKnown);
  pick(claim ? { claim: claim.id } : { node: node.id });
});
cy.on("mouseover mouseout", "node, edge", ({ type }) => (part("graph").style.cursor = type === "mouseover" ? "pointer" : ""));
cy.on("resize", fit);
matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;

applyTheme();
settle();
