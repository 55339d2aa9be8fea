// Draws the lineage graph. It opens on one node's neighbours, and fetches the rest a hop at a time.
import { Hops, portKey } from "./hops.js";
import { HEAD, ROW, WIDTH, layOut } from "./layout.js";
import { Viewport } from "./viewport.js";

const AT_ONCE = 5, FEW = 3, MANY = 14, LEGIBLE = 0.68;
const WHOLE = { files: "what was delivered", metric: "its value", exposure: "what it shows" };
const root = document.getElementById("lineage");
const [canvas, plane, wires, panel, clear] = [".canvas", ".plane", ".wires", ".path", "[data-clear]"].map((each) => root.querySelector(each));
const hint = [...panel.children];
const centre = root.dataset.node;
const hops = new Hops(centre, root.dataset.address);
const viewport = new Viewport(canvas, plane, () => fit());

let shown = new Set([centre]), beforePath = null, cards = new Map();
let lit = new Set(), chosen = null, turn = 0;
const unfolded = new Set();

// Text is only ever set as text.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const button = (className, key, text, act, more = {}) => {
  const made = make("button", { type: "button", className, onclick: () => attempt(act), ...more }, text);
  made.dataset.id = key;
  return made;
};

async function attempt(work) {
  canvas.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    panel.replaceChildren(make("p", { className: "note warn" }, error.message));
  }
  canvas.ariaBusy = "false";
}

function portsOf(node) {
  if (unfolded.has(node.id)) return node.ports;
  if (chosen) return node.ports.filter((port) => lit.has(portKey(node.id, port.name)));
  const touches = (port) => [...port.inputs, ...port.readers].some(([other]) => other === centre);
  const ranked = node.id === centre ? node.ports : [...node.ports].sort((one, other) => touches(other) - touches(one));
  const most = node.id === centre ? MANY : FEW;
  const kept = new Set(ranked.slice(0, node.ports.length > most + 1 ? most : undefined));
  return node.ports.filter((port) => kept.has(port));
}

// Long names often share a prefix, which then moves to the second line so that the first tells them apart.
const inTwo = (name) => (name.length > 28 && name.match(/^(.+?)__(.+)$/)?.slice(1)) || ["", name];

function cardElement({ node, ports, hidden, x, y }) {
  const [prefix, title] = inTwo(node.title.replace(`${node.kind}.`, ""));
  const name = make(node.page ? "a" : "span", { title: node.title, ...(node.page && { href: node.page }) }, title);
  const note = [...new Set([prefix, node.kind, node.note])].filter(Boolean).join(" · ");
  const element = make("div", { className: `node layer-${node.kind}` }, make("header", {}, name, make("small", { title: note }, note)));
  element.dataset.node = node.id;
  element.classList.toggle("centre", node.id === centre);
  Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
  for (const port of ports) {
    const key = portKey(node.id, port.name), isTagged = port.tags.some((tag) => !["public", "internal"].includes(tag));
    const classes = ["port", lit.has(key) && "lit", isTagged && "tagged", port.unknown && "unknown"].filter(Boolean);
    const more = { ariaPressed: String(key === chosen), title: [port.name, ...port.tags].join(" · ") };
    element.append(button(classes.join(" "), key, port.name || WHOLE[node.kind], () => light(node.id, port.name), more));
  }
  if (hidden || unfolded.has(node.id)) {
    const toggle = () => redraw(node.id, () => unfolded.delete(node.id) || unfolded.add(node.id));
    element.append(button("port more", `more ${node.id}`, hidden ? `${hidden} more…` : "fewer", toggle));
  }
  for (const [way, ids, words] of [["up", node.parents, "that it reads"], ["down", node.children, "that read it"]]) {
    const left = ids.filter((id) => !shown.has(id));
    const label = `Show more of the ${left.length} ${words}`;
    if (left.length) element.append(button(`hop ${way}`, `${way} ${node.id}`, `+${left.length}`, () => expand(node.id, left), { ariaLabel: label, title: label }));
  }
  return element;
}

function wire(from, fromRow, to, toRow, className) {
  const y = (card, row) => card.y + (row < 0 ? HEAD / 2 : HEAD + ROW * row + ROW / 2);
  const [x1, y1, x2, y2] = [from.x + WIDTH, y(from, fromRow), to.x, y(to, toRow)];
  const path = document.createElementNS(wires.namespaceURI, "path");
  path.setAttribute("d", `M${x1},${y1} C${x1 + 46},${y1} ${x2 - 46},${y2} ${x2},${y2}`);
  path.setAttribute("class", className);
  return path;
}

function* wiresInto(card) {
  for (const parent of card.parents) yield wire(parent, -1, card, -1, "whole");
  for (const [row, port] of card.ports.entries()) {
    for (const [id, name] of port.inputs) {
      const from = cards.get(id)?.ports.findIndex((each) => each.name === name) ?? -1;
      const isLit = lit.has(portKey(id, name)) && lit.has(portKey(card.node.id, port.name));
      if (from >= 0) yield wire(cards.get(id), from, card, row, isLit ? "lit" : "");
    }
  }
}

function draw() {
  cards = new Map();
  for (const id of shown) {
    const node = hops.nodes.get(id), ports = portsOf(node), hidden = node.ports.length - ports.length;
    cards.set(id, { node, ports, hidden, height: HEAD + ROW * (ports.length + (hidden > 0 || unfolded.has(id))) });
  }
  for (const card of cards.values()) {
    for (const way of ["parents", "children"]) card[way] = card.node[way].map((id) => cards.get(id)).filter(Boolean);
  }
  layOut([...cards.values()]);
  const focused = document.activeElement.dataset.id;
  const inOrder = [...cards.values()].sort((one, other) => one.x - other.x || one.y - other.y);
  wires.replaceChildren(...inOrder.flatMap((card) => [...wiresInto(card)]));
  plane.replaceChildren(wires, ...inOrder.map(cardElement));
  if (focused) ([...plane.querySelectorAll("button")].find((each) => each.dataset.id === focused) ?? canvas).focus({ preventScroll: true });
  root.classList.toggle("has-path", Boolean(chosen));
  clear.hidden = !chosen;
}

/** The card that was acted on stays where it was on the screen. */
function redraw(id, change) {
  const { x, y } = cards.get(id);
  change();
  draw();
  viewport.pan((x - cards.get(id).x) * viewport.scale, (y - cards.get(id).y) * viewport.scale);
}

function fit(around = centre, least = undefined) {
  const every = [...cards.values()], focus = cards.get(around) ?? every[0];
  const edges = (pick, of) => pick(...every.map(of));
  const box = [edges(Math.min, (c) => c.x), edges(Math.min, (c) => c.y), edges(Math.max, (c) => c.x + WIDTH), edges(Math.max, (c) => c.y + c.height)];
  viewport.fit(box, [focus.x + WIDTH / 2, focus.y + Math.min(focus.height / 2, 150)], least);
}

async function expand(id, waiting) {
  const some = waiting.slice(0, AT_ONCE);
  await hops.load(some);
  redraw(id, () => some.forEach((each) => shown.add(each)));
  fit(id, Math.min(viewport.scale, LEGIBLE));
}

function stepElement([id, name]) {
  const port = hops.port(id, name), title = name ? `${id}.${name}` : hops.nodes.get(id).title;
  if (!port) return make("li", {}, make("span", { className: "name" }, title), make("p", {}, "It is no longer in the project."));
  const heading = make(port.page ? "a" : "span", { className: "name", ...(port.page && { href: port.page }) }, title);
  const { words, sql } = port.calculation;
  return make("li", {}, heading, make("p", {}, words), sql && !/^[\w."]+$/.test(sql) && make("pre", {}, sql));
}

function remember(column) {
  const address = new URL(location);
  column ? address.searchParams.set("column", column) : address.searchParams.delete("column");
  history.replaceState(null, "", address);
}

async function light(id, name) {
  if (chosen === portKey(id, name)) return unlight();
  const mine = ++turn, start = [id, name];
  const [up, down] = await Promise.all([hops.follow(start, "inputs"), hops.follow(start, "readers")]);
  if (mine !== turn) return;
  const path = [start, ...up.ports, ...down.ports];
  [chosen, lit] = [portKey(...start), new Set(path.map((each) => portKey(...each)))];
  beforePath ??= shown;
  shown = new Set(path.map(([node]) => node));
  unfolded.clear();
  const section = (heading, { isCut }, ports) => [
    make("h2", {}, heading),
    make("ol", { className: "steps" }, ...ports.map(stepElement)),
    ...(isCut ? [make("p", { className: "note warn" }, "The path goes on beyond these. Choose a column at its end to follow it.")] : []),
  ];
  const readers = down.ports.length ? section("What reads it", down, down.ports) : [];
  panel.replaceChildren(...section("Where it comes from", up, [start, ...up.ports]), ...readers);
  remember(id === centre && name);
  draw();
  fit(id, LEGIBLE);
}

function unlight() {
  [shown, beforePath, chosen, lit] = [beforePath, null, null, new Set()];
  unfolded.clear();
  panel.replaceChildren(...hint);
  remember(null);
  draw();
  fit(centre, LEGIBLE);
}

for (const each of root.querySelectorAll("[data-zoom]")) each.onclick = () => viewport.zoom(Number(each.dataset.zoom));
root.querySelector("[data-fit]").onclick = () => fit();
clear.onclick = unlight;
canvas.addEventListener("keydown", (event) => event.key === "Escape" && chosen && unlight());

attempt(async () => {
  await hops.load([centre]);
  const { parents, children } = hops.nodes.get(centre);
  const near = [...parents.slice(0, AT_ONCE), ...children.slice(0, AT_ONCE)];
  await hops.load(near);
  shown = new Set([centre, ...near]);
  draw();
  fit(centre, LEGIBLE);
  const column = new URLSearchParams(location.search).get("column");
  if (column && hops.port(centre, column)) await light(centre, column);
});
