// What the side panel tells of the chosen row.
import { courseChart, histogramChart } from "./charts.js";
import { bar, button, element, facts, hint, swatch } from "./dom.js";
import {
  ancestorsOf,
  chosen,
  chosenRank,
  hostMeasures,
  largestOf,
  pathText,
  sumOf,
} from "./rows.js";
import { amountText, baseName, counted, countText, durationText, percentText } from "./text.js";

const mostPlaces = 8;

export const rowLink = (row, text = row.name) => button("link", () => chosen.set(row), text);

export function detailsHead(row) {
  const ancestors = ancestorsOf(row);
  const nearest = ancestors.slice(-mostPlaces).map((each) => [rowLink(each), " › "]);
  return [
    hint(
      ancestors.length > mostPlaces && "… › ",
      nearest,
      row.list === "names" && "Wherever it occurs",
    ),
    element("h2", {}, row.name),
    row.source && element("p.source", { title: row.source }, baseName(row.source)),
  ];
}

/** Each item has a `name`, its `ns`, and perhaps a `remark`, a `title`, `isInner` and a `kind`. */
export function shareList(items, wholeNs, kind) {
  const line = ({ name, remark, title, ns, isInner, kind: own = kind }) =>
    element(
      isInner ? "tr.inner" : "tr",
      {},
      element(
        "th",
        { scope: "row", title },
        name,
        remark && element("span.hint", {}, ` ${remark}`),
      ),
      element("td", {}, durationText(ns)),
      element("td", {}, percentText(ns / wholeNs), bar(ns / wholeNs, own)),
    );
  return element("table.shares", {}, element("tbody", {}, items.map(line)));
}

const titled = (title, content) => [element("h3", {}, title), content];

export function hotCode({ ns, functions }) {
  const items = functions.flatMap((each) => [
    {
      name: (each.name || "(no symbol)") + (each.system_time ? " (system time)" : ""),
      remark: baseName(each.module),
      title: `${each.name} in ${each.module}`,
      ns: each.ns,
    },
    ...each.lines.map((line) => ({
      name: baseName(line.source),
      remark: line.inlined_at && `${line.function}, inlined at ${baseName(line.inlined_at)}`,
      title: line.source,
      ns: line.ns,
      isInner: true,
    })),
  ]);
  return shareList(items, ns, "work");
}

function kernelList({ kernels, gpu = 0, other_gpu = 0 }) {
  const items = kernels.map(({ name, count, ns, other_threads }) => {
    const title = `${counted(count, "call")} of ${name}`;
    return { name: other_threads ? `(other threads) ${name}` : name, title, ns };
  });
  const listedNs = sumOf(items, ({ ns }) => ns);
  const wholeNs = Math.max(gpu + other_gpu, listedNs, 1);
  if (wholeNs > listedNs) items.push({ name: "(all others)", ns: wholeNs - listedNs });
  return shareList(items, wholeNs, "gpu");
}

function placesOf(report, row) {
  const places = report.paths.rows.filter((each) => each.name === row.name && each.total);
  if (places.length < 2) return undefined;
  const item = (each) => ({
    name: rowLink(each, pathText(each)),
    title: pathText(each),
    ns: each.total,
  });
  const whole = Math.max(row.total, largestOf(places, (each) => each.total).total);
  return titled("Call paths", shareList(places.slice(0, mostPlaces).map(item), whole));
}

const time = (ns) => ns && durationText(ns);

/** The range on the chosen rank. As for the job, all but its own work includes inner ranges. */
function rankFigures(report, row) {
  const rank = chosenRank.get();
  if (!rank || !["paths", "names"].includes(row.list)) return undefined;
  const isRange = (path) =>
    row.list === "paths"
      ? path === row
      : path.name === row.name && path.start_end === row.start_end;
  const inside = report.paths.rows.filter((path) => [path, ...ancestorsOf(path)].some(isRange));
  const timeIn = (paths, kind) => sumOf(paths, (path) => rank.own.get(path)?.[kind]);
  const painted = (title, kind, paths) => [[swatch(kind), title], time(timeIn(paths, kind))];
  return [
    element("h3", {}, rank.name),
    facts([
      ["Total", durationText(sumOf(hostMeasures, (kind) => timeIn(inside, kind)))],
      painted("Own work", "work", inside.filter(isRange)),
      painted("MPI waiting", "mpi", inside),
      painted("GPU waiting", "gpu_wait", inside),
      painted("GPU time", "gpu", inside),
    ]),
    element("h3", {}, "All ranks together"),
  ];
}

function categoryList({ categories, total }) {
  const item = ({ name, count, ns }) => ({ name, remark: counted(count, "call"), ns });
  const listedNs = sumOf(categories, ({ ns }) => ns);
  return shareList(categories.map(item), Math.max(total ?? 1, listedNs), "work");
}

export function profileDetails(report, row) {
  const painted = (title, key) => [[swatch(key), title], time(row[key])];
  const payload = (title, key) => [title, row.payload && amountText(row.payload[key], row.unit)];
  const isInstant = row.list === "marks" || row.list === "counters";
  const ofMany = (ns) => row.count > 1 && time(ns);
  return [
    detailsHead(row),
    rankFigures(report, row),
    facts([
      [isInstant ? "Count" : "Calls", countText(row.count ?? 0)],
      ["Total", time(row.total)],
      ["Of the run", row.total && percentText(row.total / report.profiled)],
      ["Still open", row.open && countText(row.open)],
      painted("Own work", "work"),
      painted("MPI waiting", "mpi"),
      painted("GPU waiting", "gpu_wait"),
      painted("GPU time", "gpu"),
      painted("Other threads", "other_gpu"),
      ["GPU idle", time(row.gpu_idle)],
      ["Peak GPU memory", row.gpu_memory && amountText(row.gpu_memory, "B")],
      ...(isInstant
        ? [payload("Last", "last"), payload("Min", "min"), payload("Max", "max")]
        : [payload(row.list === "gpu_work" ? "Bytes" : "Payload", "sum")]),
      [`Rate, by ${row.rate?.on_gpu ? "GPU" : "host"} time`, row.rate?.text],
    ]),
    facts([
      ["Min", ofMany(row.min)],
      ["Median", ofMany(row.median)],
      ["Mean", ofMany(row.mean)],
      ["P99", ofMany(row.p99)],
      ["Max", ofMany(row.max)],
    ]),
    row.count > 1 && row.histogram && histogramChart(row.histogram),
    row.course && courseChart(row.course),
    row.categories && titled("Categories", categoryList(row)),
    row.kernels && titled("Kernels and copies", kernelList(row)),
    row.hot && titled("Hot lines", hotCode(row.hot)),
    row.other_threads_hot && titled("Hot lines of other threads", hotCode(row.other_threads_hot)),
    row.list === "names" && placesOf(report, row),
  ];
}
