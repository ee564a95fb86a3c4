// The report of one run or job.
import { hotCode, profileDetails } from "./details.js";
import { button, element, fill, hint, section, swatch } from "./dom.js";
import { flameGraph, flameHelp, frame } from "./flame_graph.js";
import { heatMap, linkSpread, memberText } from "./heat_map.js";
import {
  chosenRank,
  gpuMeasures,
  hostMeasures,
  largestOf,
  measures,
  pathText,
  sumOf,
} from "./rows.js";
import { sampleTiles, stackGraph, threadSection } from "./sample_view.js";
import { rangeTables, rowTable } from "./table.js";
import { amountText, capitalised, counted, countText, durationText, percentText } from "./text.js";

const timeColumn = (title, key, help) => ({
  title,
  help,
  value: (row) => row[key],
  text: durationText,
});
const countColumn = (title) => ({ title, value: (row) => row.count, text: countText });
const payloadColumn = (title, key) => ({
  title,
  value: (row) => row.payload?.[key],
  text: (value, row) => amountText(value, row.unit),
});

const rateColumn = {
  title: "Rate",
  help: "Over GPU time where the GPU sets the pace, and otherwise over host time",
  value: (row) => row.rate?.value,
  text: (_, { list, rate }) =>
    list === "gpu_work" ? rate.text : `${rate.text} ${rate.on_gpu ? "GPU" : "host"}`,
};

const shareColumn = (wholeNs, help) => ({
  title: "Share",
  help,
  value: (row) => row.total && row.total / wholeNs,
  text: percentText,
  fraction: (share) => share,
});

const rangeColumns = (report) => [
  countColumn("Calls"),
  { ...timeColumn("Total", "total", "Inner ranges included"), sortsFirst: true },
  shareColumn(report.profiled, "Of the run. It passes 100% where threads ran side by side."),
  timeColumn("Own work", "work", "Without inner ranges and without waiting"),
  timeColumn("MPI wait", "mpi", "In MPI calls, inner ranges included"),
  timeColumn("GPU wait", "gpu_wait", "Blocked on the GPU, inner ranges included"),
  timeColumn("GPU time", "gpu", "Of the work launched inside, inner ranges included"),
  timeColumn("Others' GPU", "other_gpu", "Launched meanwhile by threads that had no range open"),
  timeColumn("GPU idle", "gpu_idle", "While it was open, the GPU had nothing to run"),
  {
    title: "GPU memory",
    help: "The most that the process held while it was open",
    value: (row) => row.gpu_memory,
    text: (bytes) => amountText(bytes, "B"),
  },
  timeColumn("Mean", "mean"),
  timeColumn("Max", "max"),
  rateColumn,
];

/** A range's frame holds its inner ranges, and then its own time, one frame for each kind. */
function rangeFrame(row, kinds, ownOf) {
  const own = ownOf(row);
  const parts = kinds.filter((kind) => own[kind]);
  const inner = row.children.map((child) => rangeFrame(child, kinds, ownOf));
  const part = (kind) =>
    frame({
      row,
      kind,
      isPart: true,
      name: measures.get(kind),
      width: own[kind],
      figure: durationText,
      tip: () => [`${durationText(own[kind])} in ${pathText(row)} itself`],
    });
  const tip = () => [
    row.parent && `in ${pathText(row.parent)}`,
    `${durationText(made.width)}, ${percentText(made.width / made.parent.width)} of ${made.parent.name}`,
  ];
  const isMpiCall = parts[0] === "mpi" && inner.length === 0;
  const properties = { row, name: row.name, figure: durationText, tip };
  const made = isMpiCall
    ? frame({ ...properties, kind: "mpi", width: own.mpi })
    : frame({ ...properties, kind: "range" }, [...inner, ...parts.map(part)]);
  return made;
}

function flameSection(report) {
  const { roots } = report.paths;
  const nested = roots.filter((row) => !row.start_end);
  const hostName = report.outside_ranges ? "Host time" : "Host time in ranges";
  const graphs = [
    [hostName, nested, hostMeasures],
    ["GPU time in ranges", nested, gpuMeasures],
    ["Start/end ranges, which may overlap", roots.filter((row) => row.start_end), hostMeasures],
  ].map(([name, rows, kinds]) => ({ name, rows, kinds, ...flameGraph(name) }));
  const whose = element("div.whose", { "aria-live": "polite" });

  const workFrame = (width) =>
    frame({
      name: "work",
      kind: "work",
      width,
      figure: durationText,
      tip: () => ["Between MPI calls"],
    });

  function showTimes(ownOf, outsideNs) {
    for (const { name, rows, kinds, show } of graphs) {
      const inner = rows.map((row) => rangeFrame(row, kinds, ownOf));
      if (outsideNs && name === hostName) inner.push(workFrame(outsideNs));
      show(frame({ name, kind: "root", figure: durationText, tip: () => [] }, inner));
    }
  }

  function showAll() {
    fill(whose);
    chosenRank.set(null);
    showTimes((row) => row.own, report.outside_ranges);
  }

  function showMember(spread, member) {
    if (!spread.hasWholeTrees) return;
    const own = new Map();
    for (const { row, measure, timeOf } of spread.series) {
      own.set(row, { ...own.get(row), [measure]: timeOf(member) });
    }
    fill(
      whose,
      element("b", {}, memberText(spread, member)),
      button("", showAll, `All ${spread.noun}s`),
    );
    showTimes((row) => own.get(row) ?? {});
    chosenRank.set({ name: memberText(spread, member), own });
    view.scrollIntoView({ block: "nearest" });
  }

  showAll();
  const view = section(
    "flame",
    "Flame graph",
    whose,
    graphs.map(({ graph }) => graph),
    report.stacks && stackGraph(report),
    hint(flameHelp),
  );
  return { view, showMember };
}

/** The totals of each kind of time, which are also the key to the flame graph. */
function timeKey({ paths, gpu_work, gpu_busy, gpu_idle = 0, outside_ranges = 0 }) {
  const nested = paths.rows.filter((row) => !row.start_end);
  const totalOf = (kind) =>
    sumOf(nested, (row) => row.own[kind]) + (kind === "work" ? outside_ranges : 0);
  const whole = outside_ranges ? "the time" : "the time in ranges";
  const hostNs = sumOf(hostMeasures, totalOf);
  const tile = (kind, ns, remark) =>
    ns > 0 &&
    element(
      "div.tile",
      {},
      element("div", {}, swatch(kind), capitalised(measures.get(kind))),
      element("strong", {}, durationText(ns)),
      hint(remark),
    );
  const hostTile = (kind) =>
    tile(kind, totalOf(kind), `${percentText(totalOf(kind) / hostNs)} of ${whole}`);
  const gpuNs = sumOf(gpu_work.rows, (row) => row.total);
  const inRanges = Math.min(sumOf(gpuMeasures, totalOf) / gpuNs, 1);
  const gpuTile = tile("gpu", gpuNs, [
    `${percentText(inRanges)} in ranges`,
    gpu_busy && `; idle for ${durationText(gpu_idle)} between its work`,
  ]);
  return element("div.tiles", {}, hostMeasures.map(hostTile), gpuTile);
}

function otherSections(report) {
  const listed = (key, title, nameTitle, columns) =>
    report[key].rows.length > 0 &&
    section(key, title, [], rowTable(report[key], nameTitle, columns));
  const valueColumns = [
    { ...countColumn("Count"), sortsFirst: true },
    ...["last", "min", "mean", "max"].map((key) => payloadColumn(capitalised(key), key)),
  ];
  return [
    listed("gpu_work", "GPU work", "Kernel or copy", [
      countColumn("Calls"),
      { ...timeColumn("Total", "total"), sortsFirst: true },
      shareColumn(
        sumOf(report.gpu_work.rows, (row) => row.total),
        "Of all GPU time",
      ),
      timeColumn("Mean", "mean"),
      timeColumn("Max", "max"),
      payloadColumn("Size", "sum"),
      rateColumn,
    ]),
    report.hot &&
      section(
        "hot",
        "Hot code",
        hint(`${durationText(report.hot.ns)} of CPU time, sampled`),
        hotCode(report.hot),
      ),
    report.stacks && threadSection(report),
    listed("counters", "Counters", "Counter", valueColumns),
    listed("marks", "Marks", "Mark", [...valueColumns, payloadColumn("Total", "sum")]),
  ];
}

function originText({ host, start_unix_ns, spreads }) {
  const ranks = spreads.find(({ noun }) => noun === "rank")?.members;
  const hosts = new Set(ranks?.map(([, on]) => on));
  const start = start_unix_ns && new Date(start_unix_ns / 1e6).toISOString();
  const where = hosts.size > 1 ? counted(hosts.size, "host") : host;
  const when = start && ` at ${start.slice(0, 16).replace("T", " ")} UTC`;
  const origin = where || when ? `Run${where && ` on ${where}`}${when || ""}. ` : "";
  return origin + (ranks ? "The totals below are sums over the ranks." : "");
}

export function profileView(report) {
  for (const spread of report.spreads) linkSpread(spread, report);
  const hasRanges = report.paths.rows.length > 0;
  const flame = flameSection(report);
  const spreads = report.spreads.filter(({ series }) => series.length > 0);
  const busiest = (row) => sumOf(["work", "gpu_wait", "gpu"], (kind) => row.own[kind]);
  return {
    origin: originText(report),
    overview: [timeKey(report), report.stacks && sampleTiles(report)],
    views: [
      (hasRanges || report.stacks) && flame.view,
      spreads.map((spread) => heatMap(spread, (member) => flame.showMember(spread, member))),
      hasRanges && rangeTables(report, rangeColumns(report)),
    ],
    rest: otherSections(report),
    firstChoice: largestOf(report.paths.rows, busiest),
    details: (row) => profileDetails(report, row),
  };
}
