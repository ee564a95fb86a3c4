// What the samples' call stacks add to the report.

import { shareList } from "./details.js";
import { element, hint, section, swatch } from "./dom.js";
import { flameGraph, frame } from "./flame_graph.js";
import { sumOf } from "./rows.js";
import { baseName, capitalised, durationText, percentText } from "./text.js";

/** By their keys in the data, which are also the classes that paint them. */
const activities = new Map([
  ["work", "work"],
  ["mpi", "waiting in MPI"],
  ["openmp", "waiting in OpenMP"],
]);

/** The flame graph of ranges, and under them the functions. Each node follows its parent. */
export function stackGraph({ stacks, paths }) {
  const name = "CPU time in ranges and functions";
  const nodes = stacks.nodes.map((node) => ({ ...node, inner: [] }));
  for (const node of nodes.slice(1)) nodes[node.parent].inner.push(node);
  const frameOf = (node, rows) => {
    const row = node.kind === "range" && rows.find((each) => each.name === node.name);
    const tip = () => [
      node.module && `in ${baseName(node.module)}`,
      node.kind !== "work" && activities.get(node.kind),
      `${durationText(node.ns)}, ${percentText(node.ns / nodes[0].ns)} of the CPU time`,
    ];
    return frame(
      { row, name: node.name, kind: node.kind, width: node.ns, figure: durationText, tip },
      node.inner.map((each) => frameOf(each, node === nodes[0] ? rows : (row?.children ?? []))),
    );
  };
  Object.assign(nodes[0], { name, kind: "root" });
  const { graph, show } = flameGraph(name);
  show(frameOf(nodes[0], paths.roots));
  return graph;
}

export function sampleTiles({ stacks: { times } }) {
  const allNs = sumOf(Object.values(times), (ns) => ns);
  const tile = ([kind, title]) =>
    times[kind] > 0 &&
    element(
      "div.tile",
      {},
      element("div", {}, swatch(kind), capitalised(title)),
      element("strong", {}, durationText(times[kind])),
      hint(`${percentText(times[kind] / allNs)} of the CPU time`),
    );
  return element("div.tiles", {}, [...activities].map(tile));
}

export function threadSection({ stacks: { threads, unlisted_threads, nodes } }) {
  const items = threads.flatMap(({ name, times }) => [
    { name, ns: sumOf(Object.values(times), (ns) => ns) },
    ...Object.entries(times).map(([kind, ns]) => ({
      name: activities.get(kind),
      kind,
      ns,
      isInner: true,
    })),
  ]);
  return (
    threads.length > 1 &&
    section(
      "sampled-threads",
      "CPU time by thread",
      hint(
        unlisted_threads > 0 && `Those with the most work; ${unlisted_threads} more are not shown`,
      ),
      shareList(items, nodes[0].ns, "work"),
    )
  );
}
