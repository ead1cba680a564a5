// Placing nodes. Distances on the page follow distances in the graph (stress minimisation by stochastic
// gradient descent), which leaves edges long enough for their labels. The same graph gets the same picture.
"use strict";

const EDGE_LENGTH = 135;
const ROUNDS = 60;
const ATTEMPTS = 12;
const TURN = 2 * Math.PI;

// `boxes` have a width and a height, and each of the `links` has two positions in `boxes` and its label's width.
function layOut(boxes, links, aspect) {
  const pairs = distances(boxes.length, links);
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const attempts = Array.from({ length: ATTEMPTS }, () => {
    const points = fitted(relaxed(boxes.length, pairs, random), aspect);
    fanOut(points, links);
    separate(points, boxes, links);
    return { points, faults: faults(points, boxes, links) };
  });
  return attempts.reduce((best, next) => (next.faults < best.faults ? next : best)).points;
}

function distances(count, links) {
  const hops = Array.from({ length: count }, () => Array(count).fill(Infinity));
  const degree = Array(count).fill(0);
  for (const end of links.flatMap(([a, b]) => [a, b])) degree[end]++;
  // The edges of a hub are longer, to make room around it.
  for (const [a, b] of links) hops[a][b] = hops[b][a] = 0.65 + (degree[a] + degree[b]) / 20;
  for (let via = 0; via < count; via++) {
    for (const row of hops) row.forEach((direct, to) => (row[to] = Math.min(direct, row[via] + hops[via][to])));
  }
  const apart = Math.max(1, ...hops.flat().filter(Number.isFinite)) * 0.75;
  return hops.flatMap((row, a) => row.slice(0, a).map((length, b) => [a, b, Number.isFinite(length) ? length : apart]));
}

function relaxed(count, pairs, random) {
  const points = Array.from({ length: count }, () => ({ x: random(), y: random() }));
  for (let round = 0; round < ROUNDS; round++) {
    const rate = 30 * 0.001 ** (round / ROUNDS);
    for (let step = 0; step < pairs.length; step++) {
      const other = step + Math.floor(random() * (pairs.length - step));
      [pairs[step], pairs[other]] = [pairs[other], pairs[step]];
      const [a, b, length] = pairs[step];
      const dx = points[a].x - points[b].x;
      const dy = points[a].y - points[b].y;
      const pull = (Math.min(1, rate / length ** 2) * (1 - length / (Math.hypot(dx, dy) || 1))) / 2;
      points[a].x -= dx * pull;
      points[a].y -= dy * pull;
      points[b].x += dx * pull;
      points[b].y += dy * pull;
    }
  }
  return points;
}

// Turns the picture to lie along the window's longer side, and stretches it towards the window's shape.
function fitted(points, aspect) {
  const mean = (value) => points.reduce((sum, point) => sum + value(point), 0) / points.length;
  const [cx, cy] = [mean((p) => p.x), mean((p) => p.y)];
  const axis = Math.atan2(2 * mean((p) => (p.x - cx) * (p.y - cy)), mean((p) => (p.x - cx) ** 2 - (p.y - cy) ** 2)) / 2;
  const angle = axis + (aspect < 1 ? TURN / 4 : 0);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned = points.map(({ x, y }) => ({ x: x * cos + y * sin, y: y * cos - x * sin }));
  const extent = (name) => Math.max(...turned.map((p) => p[name])) - Math.min(...turned.map((p) => p[name])) + 0.5;
  const stretch = Math.min(1.3, Math.max(0.9, Math.sqrt((aspect * extent("y")) / extent("x"))));
  return turned.map(({ x, y }) => ({ x: x * EDGE_LENGTH * stretch, y: (y * EDGE_LENGTH) / stretch }));
}

// Turns the edges of each node apart, so that none runs along another or under its end.
function fanOut(points, links) {
  const neighbours = points.map(() => new Set());
  for (const [a, b] of links.filter(([a, b]) => a !== b)) {
    neighbours[a].add(points[b]);
    neighbours[b].add(points[a]);
  }
  for (let round = 0; round < ROUNDS; round++) {
    points.forEach((hub, index) => {
      const angleOf = (point) => Math.atan2(point.y - hub.y, point.x - hub.x);
      const turn = (point, by) => {
        const [angle, radius] = [angleOf(point) + by, Math.hypot(point.x - hub.x, point.y - hub.y)];
        Object.assign(point, { x: hub.x + radius * Math.cos(angle), y: hub.y + radius * Math.sin(angle) });
      };
      const ring = [...neighbours[index]].sort((p, q) => angleOf(p) - angleOf(q));
      if (ring.length < 2) return;
      const least = Math.min(0.5, (0.85 * TURN) / ring.length);
      ring.forEach((point, at) => {
        const next = ring[(at + 1) % ring.length];
        const lack = Math.max(0, least - ((angleOf(next) - angleOf(point) + TURN) % TURN));
        turn(point, -lack / 3);
        turn(next, lack / 3);
      });
    });
  }
}

// Pushes nodes apart until none overlap and every edge has room for its label.
function separate(points, boxes, links) {
  for (let round = 0; round < ROUNDS; round++) {
    for (const [a, b, label] of links.filter(([a, b]) => a !== b)) {
      const [dx, dy] = [points[a].x - points[b].x, points[a].y - points[b].y];
      const length = Math.hypot(dx, dy);
      const inside = ({ width, height }) => (length * Math.min(width / Math.abs(dx), height / Math.abs(dy))) / 2;
      const push = Math.max(0, inside(boxes[a]) + inside(boxes[b]) + label + 30 - length) / length / 2;
      points[a].x += dx * push;
      points[a].y += dy * push;
      points[b].x -= dx * push;
      points[b].y -= dy * push;
    }
    points.forEach((p, a) => {
      points.slice(0, a).forEach((q, b) => {
        const x = (boxes[a].width + boxes[b].width) / 2 + 14 - Math.abs(p.x - q.x);
        const y = (boxes[a].height + boxes[b].height) / 2 + 14 - Math.abs(p.y - q.y);
        if (x <= 0 || y <= 0) return;
        const along = x < y ? "x" : "y";
        const push = (Math.min(x, y) / 2) * (p[along] < q[along] ? -1 : 1);
        p[along] += push;
        q[along] -= push;
      });
    });
  }
}

// Counts the edges that cross, the labels that meet and, worse, the edges that pass under a node.
function faults(points, boxes, links) {
  const side = (p, q, r) => Math.sign((q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x));
  const cross = (p, q, r, s) => side(p, q, r) * side(p, q, s) < 0 && side(r, s, p) * side(r, s, q) < 0;
  let count = 0;
  links.forEach(([a, b], index) => {
    const [p, q] = [points[a], points[b]];
    for (const [c, d] of links.slice(0, index)) {
      const [r, s] = [points[c], points[d]];
      count += cross(p, q, r, s) + (Math.hypot(p.x + q.x - r.x - s.x, p.y + q.y - r.y - s.y) < 50);
    }
    points.forEach(({ x, y }, node) => {
      const corner = (h, v) => ({ x: x + h * (boxes[node].width / 2 + 4), y: y + v * (boxes[node].height / 2 + 4) });
      const under = cross(p, q, corner(-1, -1), corner(1, 1)) || cross(p, q, corner(-1, 1), corner(1, -1));
      if (under && node !== a && node !== b) count += 3;
    });
  });
  return count;
}
