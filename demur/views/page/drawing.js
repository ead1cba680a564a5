// The graph on the page.
"use strict";

const FONT = "system-ui, sans-serif";
const NODE_TEXT = 15;
const EDGE_TEXT = 12;
const MAX_ZOOM_TO_FIT = 1.3;
const minZoomToFit = () => (narrow.matches ? 0.85 : 0.6); // below this, labels cannot be read

const cy = cytoscape({
  container: document.getElementById("graph"),
  minZoom: 0.2,
  maxZoom: 3,
  autounselectify: true,
  boxSelectionEnabled: false,
});

function applyTheme() {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const text = { label: "data(label)", "font-family": FONT };
  const rules = {
    node: {
      ...text,
      shape: "round-rectangle",
      width: "data(width)",
      height: "data(height)",
      "background-color": colour("entity"),
      color: colour("ink"),
      "font-size": NODE_TEXT,
      "text-valign": "center",
    },
    "node.person": { "background-color": colour("person") },
    "node.value": { "background-color": colour("paper"), "border-width": 1, "border-color": colour("other") },
    "node.picked": { "border-width": 2, "border-color": colour("accent") },
    "node.other": { opacity: 0.55 },
    edge: {
      ...text,
      ...line("believed"),
      width: 1.5,
      "curve-style": "bezier",
      "control-point-step-size": 44,
      "target-arrow-shape": "triangle",
      color: colour("faint"),
      "font-size": EDGE_TEXT,
      "text-rotation": "autorotate",
      "text-events": "yes",
      "text-background-color": colour("paper"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge:loop": { "loop-direction": "0deg", "loop-sweep": "-40deg", "text-rotation": "none" },
    "edge.disputed": { ...line("disputed"), color: colour("disputed"), width: 2.2, "line-style": "dashed" },
    "edge.other": { ...line("other"), "line-style": "dotted", "text-opacity": 0.75 },
    "edge.picked": { width: 4, "font-weight": "bold" },
    ".absent": { display: "none" },
  };
  cy.style(Object.entries(rules).map(([selector, style]) => ({ selector, style })));
}

function shortened(text, most) {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

const ruler = document.createElement("canvas").getContext("2d");
const edgeLabel = (claim) => shortened(claim.label, narrow.matches ? 14 : 22);

function widthOf(text, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function draw(chosen) {
  const ids = [...new Set(chosen.flatMap((claim) => [claim.subject, claim.object]))].sort((a, b) => a - b);
  const boxes = ids.map((id) => {
    const label = shortened(nodes[id].name, narrow.matches ? 16 : 26);
    return { id: `n${id}`, node: id, label, width: widthOf(label, NODE_TEXT) + 20, height: 28 };
  });
  const links = chosen.map((claim) => [ids.indexOf(claim.subject), ids.indexOf(claim.object), widthOf(edgeLabel(claim), EDGE_TEXT)]);
  const points = layOut(boxes, links, cy.container().clientWidth / cy.container().clientHeight || 1.5);
  cy.elements().remove();
  cy.add(
    boxes.map((box, at) => ({
      data: box,
      position: points[at],
      classes: nodes[box.node].isValue ? "value" : nodes[box.node].type === "person" ? "person" : "",
    })),
  );
  cy.add(
    chosen.map((claim) => ({
      data: {
        id: edgeId(claim),
        claim: claim.id,
        source: `n${claim.subject}`,
        target: `n${claim.object}`,
        label: edgeLabel(claim),
      },
    })),
  );
  fit();
}

// Fits the nodes of every time, hidden ones too. What there is no room for is a drag away.
function fit() {
  if (cy.nodes().empty()) return;
  const span = (axis, size) => {
    const sides = cy.nodes().map((node) => [-1, 1].map((way) => node.position(axis) + (way * node.data(size)) / 2));
    return [Math.min(...sides.flat()) - 20, Math.max(...sides.flat()) + 20];
  };
  const [[left, right], [top, bottom]] = [span("x", "width"), span("y", "height")];
  const zoom = Math.max(minZoomToFit(), Math.min(MAX_ZOOM_TO_FIT, cy.width() / (right - left), cy.height() / (bottom - top)));
  cy.viewport({ zoom, pan: { x: (cy.width() - zoom * (left + right)) / 2, y: (cy.height() - zoom * (top + bottom)) / 2 } });
}

// Shows each edge in the state that its claim is in at the clocks' times.
function paint(picked, withRest) {
  cy.batch(() => {
    for (const edge of cy.edges()) {
      const claim = asKnown(edge.data("claim"));
      const tone = claim && edgeId(claim) === edge.id() ? toneOf(stateOf(claim)) : "absent";
      const isPicked = picked.claim === edge.data("claim");
      edge.classes([tone === "other" && !withRest && !isPicked ? "absent" : tone, ...(isPicked ? ["picked"] : [])]);
    }
    for (const node of cy.nodes()) {
      const edges = node.connectedEdges();
      const isPicked = picked.node === node.data("node");
      node.toggleClass("picked", isPicked);
      node.toggleClass("absent", !isPicked && edges.not(".absent").empty());
      node.toggleClass("other", !isPicked && edges.filter(".believed, .disputed").empty());
    }
  });
}
