// The rows of the report, and what all views share: the chosen row, the search and the theme.

/** A value that tells its listeners when it is set. */
function observable(value) {
  const listeners = [];
  return {
    get: () => value,
    listen: (listener) => listeners.push(listener),
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
  };
}

export const chosen = observable(null);
/** The rank that was picked in the heat map, as its `name` and a map from rows to their `own` times. */
export const chosenRank = observable(null);
export const search = observable("");
export const theme = observable("light");

export const isMatch = (row) => row.name.toLowerCase().includes(search.get());

/** Turns the parents' indices into rows, and gives each row its children, depth and id. */
export function linkRows(list, key) {
  list.roots = [];
  list.rows.forEach((row, index) => {
    const parent = list.rows[row.parent];
    const depth = parent ? parent.depth + 1 : 0;
    Object.assign(row, { list: key, id: `${key}-${index}`, parent, depth, children: [] });
    (parent?.children ?? list.roots).push(row);
  });
}

/** Outermost first, without the row itself. */
export function ancestorsOf(row) {
  const ancestors = [];
  for (let each = row.parent; each; each = each.parent) ancestors.push(each);
  return ancestors.reverse();
}

export const pathText = (row) => [...ancestorsOf(row), row].map((each) => each.name).join(" › ");

/** A name stands for each of its paths. */
export function isChosen(row) {
  const choice = chosen.get();
  if (row === choice) return true;
  const lists = [row.list, choice?.list];
  return lists.includes("names") && lists.includes("paths") && row.name === choice.name;
}

export const sumOf = (items, valueIn) => items.reduce((sum, item) => sum + (valueIn(item) ?? 0), 0);

export const largestOf = (items, valueIn) =>
  items.reduce(
    (best, item) => ((valueIn(item) ?? 0) > (valueIn(best) ?? 0) ? item : best),
    items[0],
  );

/** The kinds of time, by their keys in the data. Each key is also the class that paints it. */
export const measures = new Map([
  ["work", "work"],
  ["mpi", "MPI waiting"],
  ["gpu_wait", "GPU waiting"],
  ["gpu", "GPU time"],
  ["other_gpu", "other threads' GPU time"],
]);
export const hostMeasures = ["work", "mpi", "gpu_wait"];
export const gpuMeasures = ["gpu", "other_gpu"];
