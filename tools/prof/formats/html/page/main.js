// Reads the data, and lays out the view that they are for.
import { discardCharts } from "./charts.js";
import { comparisonView } from "./comparison_view.js";
import { rowLink } from "./details.js";
import { element, fill, hideTooltip, prose, section } from "./dom.js";
import { profileView } from "./profile_view.js";
import { chosen, chosenRank, linkRows, theme } from "./rows.js";
import { visible } from "./text.js";

const find = (selector) => document.querySelector(selector);

function findingsSection({ findings, names }) {
  const rowOf = ({ range }) => names.rows.find(({ name }) => name === range);
  const item = (finding) => {
    const [, kind, rest] = finding.text.trim().match(/^([^:.\n]*:(?: \d+\.(?= ))?)?(.*)$/s);
    const row = rowOf(finding);
    return element(
      "li",
      {},
      element("strong", {}, kind),
      rest,
      row && [" ", rowLink(row, "Show the range")],
    );
  };
  return {
    view:
      findings.length > 0 &&
      section("findings", "Findings", [], element("ol", {}, findings.map(item))),
    firstChoice: findings.map(rowOf).find(Boolean),
  };
}

function followTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const apply = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    fill(find("#theme"), isDark ? "Light theme" : "Dark theme");
    theme.set(document.documentElement.dataset.theme);
  };
  preference.addEventListener("change", () => apply(preference.matches));
  find("#theme").addEventListener("click", () => apply(theme.get() !== "dark"));
  apply(preference.matches);
}

/** The address names the chosen row, so that a link opens the page at that row. */
function followChoice(rows, firstChoice, detailsOf) {
  const linked = () => rows.find(({ id }) => location.hash === `#${id}`);
  const showDetails = () => {
    const hadFocus = find("#details").contains(document.activeElement);
    discardCharts();
    fill(find("#details"), chosen.get() && detailsOf(chosen.get()));
    if (hadFocus) find("#details").focus({ preventScroll: true });
  };
  theme.listen(showDetails);
  chosen.listen(showDetails);
  chosenRank.listen(showDetails);
  chosen.set(linked() ?? firstChoice);
  chosen.listen((row) => history.replaceState(null, "", `#${row.id}`));
  addEventListener("hashchange", () => linked() && chosen.set(linked()));
}

function showReport(report) {
  const lists = Object.entries(report).filter(([, value]) => value?.rows);
  for (const [key, list] of lists) linkRows(list, key);
  followTheme();
  const view = report.view === "profile" ? profileView(report) : comparisonView(report);
  const findings = findingsSection(report);

  document.title = `${visible(report.title)} – x3d2-prof`;
  fill(find("h1"), report.title);
  fill(find("#heading"), prose(report.heading), prose(view.origin || ""));
  const notes = report.notes && section("notes", "Notes", [], prose(report.notes));
  fill(find("#overview"), findings.view, notes, view.overview);
  fill(find("#views"), view.views);
  fill(find("#rest"), view.rest);
  const link = ({ id, ariaLabel }) => element("a", { href: `#${id}` }, ariaLabel);
  fill(find("nav"), [...document.querySelectorAll("section")].map(link));
  const rows = lists.flatMap(([, list]) => list.rows);
  followChoice(rows, findings.firstChoice ?? view.firstChoice, view.details);

  addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
    if (event.key !== "/" || event.target === find("#search")) return;
    event.preventDefault();
    find("#search")?.focus();
  });
}

showReport(JSON.parse(find("#data").textContent));
