// The report of what changed between two experiments.
import { histogramChart } from "./charts.js";
import { detailsHead, rowLink } from "./details.js";
import { element, hint, section, swatch, switcher } from "./dom.js";
import { flameGraph, flameHelp, frame } from "./flame_graph.js";
import { pathText, sumOf } from "./rows.js";
import { rangeTables } from "./table.js";
import { countText, durationText, percentText, signed } from "./text.js";

const notableGrowth = 0.02;
const largeGrowth = 0.2;
const leastShareOfRun = 0.005;
const mostChanges = 8;

// A change has an `old` and a `new` side, each with the median, least and most of its repeats.
const deltaOf = (change) => (change ? change.new.median - change.old.median : 0);
const growthOf = (change) => (change && deltaOf(change) ? deltaOf(change) / change.old.median : 0);

function trendOf(change) {
  const growth = growthOf(change);
  if (Math.abs(growth) < notableGrowth || !change.clear) return "same";
  return growth > 0 ? "slower" : "faster";
}

const arrows = { slower: "▲ ", faster: "▼ ", same: "" };

function growthText(change) {
  if (change.old.most === 0) return "new";
  if (change.new.most === 0) return "gone";
  const growth = growthOf(change);
  return arrows[trendOf(change)] + (Number.isFinite(growth) ? signed(growth, percentText) : "new");
}

const growthLabel = (change) => element(`span.trend-${trendOf(change)}`, {}, growthText(change));
const fromTo = (change) =>
  `${durationText(change.old.median)} → ${durationText(change.new.median)}`;

function spreadText({ old, new: now }) {
  if (old.least === 0 || now.most === 0) return undefined;
  const ends = [now.least / old.most - 1, now.most / old.least - 1];
  return ends.map((growth) => signed(growth, percentText)).join(" to ");
}

function changeColumns(key, prefix) {
  const side = (title, which) => ({
    title: prefix + title,
    value: (row) => row[key]?.[which].median || undefined,
    text: durationText,
  });
  const growth = {
    title: "Change",
    value: (row) => row[key] && growthOf(row[key]),
    text: (_, row) => growthLabel(row[key]),
  };
  return [side(prefix ? "old" : "Old", "old"), side(prefix ? "new" : "New", "new"), growth];
}

const comparisonColumns = (report) => [
  ...changeColumns("host", ""),
  {
    title: "Difference",
    help: "Sorted by its size, in either direction",
    value: (row) => row.host && Math.abs(deltaOf(row.host)),
    text: (_, row) => signed(deltaOf(row.host), durationText),
    sortsFirst: true,
  },
  {
    title: "Spread",
    help: "The change between the two runs that are furthest apart, in each direction",
    value: ({ host }) =>
      report.has_repeats && host && spreadText(host) ? growthOf(host) : undefined,
    text: (_, row) => spreadText(row.host),
  },
  ...changeColumns("gpu", "GPU "),
  ...changeColumns("gpu_idle", "GPU idle "),
];

/** The ranges whose own time changed the most, so that no change is listed again for its parent. */
function largestChanges(report) {
  const changes = ["host", "gpu"].flatMap((key) =>
    report.paths.rows.map((row) => {
      const delta = deltaOf(row[key]) - sumOf(row.children, (child) => deltaOf(child[key]));
      return { row, key, delta };
    }),
  );
  // A range that grew inside as much as it shrank by itself has not changed in all, yet counts.
  const isClear = ({ row, key }) =>
    [row, ...row.children].some((each) => trendOf(each[key]) !== "same");
  const least = leastShareOfRun * (report.run?.old.median ?? 0);
  return changes
    .filter((each) => Math.abs(each.delta) > least && isClear(each))
    .sort((left, right) => Math.abs(right.delta) - Math.abs(left.delta))
    .slice(0, mostChanges);
}

function changesSection(report, changes) {
  const changeBar = (delta, trend) =>
    element(`span.change-bar.${trend}`, { style: `--size: ${Math.abs(delta / changes[0].delta)}` });
  const line = ({ row, key, delta }) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row", title: pathText(row) },
        rowLink(row),
        key === "gpu" && element("span.hint", {}, " on the GPU"),
        row.parent && element("span.hint", {}, ` in ${row.parent.name}`),
      ),
      element(
        "td.falls",
        {},
        delta < 0 && [signed(delta, durationText), changeBar(delta, "faster")],
      ),
      element(
        "td.rises",
        {},
        delta > 0 && [changeBar(delta, "slower"), signed(delta, durationText)],
      ),
    );
  const { run, has_repeats, per_rank, gate_failed } = report;
  const noChanges = gate_failed
    ? "The gate failed, as it says above, but no one range's own time accounts for that. "
    : "No range changed much. ";
  return section(
    "changes",
    "What changed",
    [],
    run && element("p.whole-run", {}, `The whole run: ${fromTo(run)} `, growthLabel(run)),
    element("table.changes", {}, element("tbody", {}, changes.map(line))),
    hint(
      changes.length > 0
        ? "The largest changes in the ranges' own time, without their inner ranges. "
        : noChanges,
      per_rank && "Times are means per rank. ",
      has_repeats
        ? "Each figure is the median of its repeats, and a change gets an arrow only if it is beyond their noise, by the gate's test."
        : "With one run on each side, any change may be noise.",
    ),
  );
}

function changeFrame(row, key, side) {
  const change = row[key];
  if (!change) return frame({});
  const trend = trendOf(change);
  const kind =
    trend !== "same" && Math.abs(growthOf(change)) >= largeGrowth ? `${trend}.large` : trend;
  const properties = { row, kind, name: row.name, width: change[side].median };
  const tip = () => [
    row.parent && `in ${pathText(row.parent)}`,
    `${fromTo(change)}, ${growthText(change)}`,
  ];
  const inner = row.children.map((child) => changeFrame(child, key, side));
  return frame({ ...properties, figure: () => growthText(change), tip }, inner);
}

function changeFlameSection(report) {
  const graphs = [
    ["Host time in ranges", "host"],
    ["GPU time in ranges", "gpu"],
  ].map(([name, key]) => ({ name, key, ...flameGraph(name) }));
  const nested = report.paths.roots.filter((row) => !row.start_end);
  const showSide = (side) => {
    for (const { name, key, show } of graphs) {
      const inner = nested.map((row) => changeFrame(row, key, side));
      show(frame({ name, kind: "root", figure: durationText, tip: () => [] }, inner));
    }
  };
  showSide("new");
  const sides = [
    ["new", "new widths"],
    ["old", "old widths"],
  ];
  const key = hint(swatch("slower"), "▲ slower ", swatch("faster"), "▼ faster");
  const controls = [key, switcher("Widths", sides, showSide)];
  return section(
    "flame",
    "Flame graph",
    controls,
    graphs.map(({ graph }) => graph),
    hint(flameHelp),
  );
}

function comparisonDetails(report, row) {
  const cell = ({ median, least, most }, text) =>
    element("td", {}, text(median), least < most && hint(`${text(least)} to ${text(most)}`));
  const line = (title, change, text, growth) =>
    change &&
    element(
      "tr",
      {},
      element("th", { scope: "row" }, title),
      cell(change.old, text),
      cell(change.new, text),
      element("td", {}, growth(change)),
    );
  const head = ["", "Old", "New", "Change"].map((title) => element("th", { scope: "col" }, title));
  return [
    detailsHead(row),
    element(
      "table.sides",
      {},
      element("thead", {}, element("tr", {}, head)),
      element(
        "tbody",
        {},
        line("Host time", row.host, durationText, growthLabel),
        line("GPU time", row.gpu, durationText, growthLabel),
        line("GPU idle", row.gpu_idle, durationText, growthLabel),
        line("Calls", row.calls, countText, (calls) => signed(deltaOf(calls), countText)),
      ),
    ),
    row.histogram && histogramChart(row.histogram, ["Old", "New"]),
    row.histogram && report.has_repeats && hint("The calls of all repeats together."),
  ];
}

export function comparisonView(report) {
  const changes = largestChanges(report);
  return {
    views: [
      changesSection(report, changes),
      report.paths.rows.length > 0 && [
        changeFlameSection(report),
        rangeTables(report, comparisonColumns(report)),
      ],
    ],
    firstChoice: changes[0]?.row ?? report.paths.rows[0],
    details: (row) => comparisonDetails(report, row),
  };
}
