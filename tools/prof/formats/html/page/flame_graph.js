// A flame graph that grows downward. It knows only frames, and nothing of what their widths mean.
import { element, fill, hideTooltip, moveFocus, onKeys, showTooltip } from "./dom.js";
import { ancestorsOf, chosen, isChosen, isMatch, search, sumOf } from "./rows.js";
import { briefName, visible } from "./text.js";

const narrowestFrame = 1 / 1000;
const narrowestWithText = 1 / 50;
const deepestLevel = 40;

/**
 * `kind` is the class that paints the frame, `figure` follows its name, and `tip()` gives the lines
 * of its tooltip. A frame with `isPart` shows a part of its `row`, and not a row of its own.
 */
export function frame(properties, children = []) {
  const made = { ...properties, children: children.filter((child) => child.width > 0) };
  made.width = Math.max(
    made.width ?? 0,
    sumOf(made.children, (child) => child.width),
  );
  made.children.sort((left, right) => !!left.isPart - !!right.isPart || right.width - left.width);
  for (const child of made.children) child.parent = made;
  return made;
}

/** Returns the graph's element, and show(root), which keeps the zoom if the new frames have it. */
export function flameGraph(label) {
  let root;
  let zoomed;
  let boxes = new Map();

  function zoomTo(target) {
    zoomed = target.isPart ? target.parent : target;
    hideTooltip();
    draw();
    choose(boxes.has(target) ? target : zoomed);
  }

  function choose(target) {
    if (!boxes.has(target)) return;
    moveFocus(graph, boxes.get(target));
    if (target.row) chosen.set(target.row);
  }

  function place(each, level, left, width) {
    const attributes = {
      role: "treeitem",
      tabindex: each === zoomed ? 0 : -1,
      "aria-level": level + 1,
      "aria-label": visible(`${each.name} ${each.figure(each.width)}`),
      style: `--level: ${level}; left: ${100 * left}%; width: ${100 * width}%`,
      click: () => zoomTo(each),
      pointermove: (event) => showTooltip(event.clientX, event.clientY, each.name, ...each.tip()),
      pointerleave: hideTooltip,
      keydown: onKeys({
        ArrowUp: () => choose(each.parent),
        ArrowDown: () => choose(each.children.find((child) => boxes.has(child))),
        ArrowLeft: () => choose(neighbour(each, -1)),
        ArrowRight: () => choose(neighbour(each, 1)),
        Enter: () => zoomTo(each),
        " ": () => zoomTo(each),
        Escape: () => zoomTo(root),
      }),
    };
    const text =
      width >= narrowestWithText &&
      element("span", {}, element("b", {}, briefName(each.name)), " ", each.figure(each.width));
    boxes.set(each, element(`div.frame.${each.kind}`, attributes, text));
    each.level = level;
  }

  function neighbour(each, step) {
    const sameLevel = [...boxes.keys()].filter(({ level }) => level === each.level);
    return sameLevel[sameLevel.indexOf(each) + step];
  }

  function placeWithChildren(each, level, left, levelsLeft) {
    const width = each.width / zoomed.width;
    if (width < narrowestFrame || levelsLeft === 0) return;
    place(each, level, left, width);
    let next = left;
    for (const child of each.children) {
      placeWithChildren(child, level + 1, next, levelsLeft - 1);
      next += child.width / zoomed.width;
    }
  }

  function mark() {
    for (const [{ row, isPart, name }, box] of boxes) {
      box.ariaSelected = Boolean(row && !isPart && isChosen(row));
      box.classList.toggle("unmatched", Boolean(search.get() && !isMatch(row || { name })));
    }
  }

  function draw() {
    boxes = new Map();
    const outer = ancestorsOf(zoomed);
    outer.forEach((each, level) => {
      place(each, level, 0, 1);
      boxes.get(each).classList.add("outer");
    });
    placeWithChildren(zoomed, outer.length, 0, deepestLevel);
    const levels = 1 + Math.max(0, ...[...boxes.keys()].map(({ level }) => level));
    graph.style.setProperty("--levels", levels);
    fill(graph, [...boxes.values()]);
    mark();
  }

  function show(newRoot) {
    const rows = zoomed ? [...ancestorsOf(zoomed), zoomed].map(({ row }) => row).slice(1) : [];
    root = newRoot;
    zoomed = root;
    for (const row of rows) zoomed = zoomed.children.find((each) => each.row === row) ?? zoomed;
    graph.hidden = root.width === 0;
    if (!graph.hidden) draw();
  }

  const graph = element("div.flame", { role: "tree", "aria-label": label });
  search.listen(mark);
  chosen.listen(mark);
  return { graph, show };
}

export const flameHelp =
  "Click a bar to zoom in, and one above it to zoom out. Or use the arrow keys, Enter and Esc.";
