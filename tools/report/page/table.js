// The table of shaders. Only the rows in view exist as elements, so its size does not matter.
const rowHeight = 28;
let order = Uint32Array.from(shaders.hash.keys());  // All rows, sorted.
let shown = order;  // Those of them that pass the search and the filter.
let passesFilter = () => true;
let searchTexts;

function textColumn(title, width, column, text = row => textOf(column, row)) {
  const sorted = shaders.texts.map((_, place) => place).sort((a, b) => shaders.texts[a].localeCompare(shaders.texts[b]));
  const ranks = [];
  sorted.forEach((place, rank) => ranks[place] = rank);
  return {title, width, isText: true, key: row => ranks[shaders[column][row]], cell: row => element("span", "left", text(row))};
}

function briefly(change) {
  if (change >= 9 && change < Infinity) return `\u00d7${compact(Math.round(change + 1))}`;
  return change === 0 ? "" : percent(change, Math.abs(change) < 0.0995 ? 1 : 0);
}

// With two sides, a click on the title sorts by the relative change.
function metricColumn(metric, format = whole) {
  const [from, to] = [before[metric.field], after[metric.field]];
  const change = row => relative(from[row], to[row]);
  const changes = from.some((_, row) => change(row) !== 0);
  const cell = row => {
    const node = element("span", "", format(to[row]));
    if (!changes) return node;
    node.append(element("small", judge(metric, change(row)), briefly(change(row))));
    node.title = `${format(from[row])} \u2192 ${format(to[row])}`;
    return node;
  };
  const width = Math.max(8 * (format(most(to)).length + (format === duration)) + (changes ? 58 : 14), 7 * metric.title.length + 26);
  return {title: metric.title, width: `minmax(${width}px, 1fr)`, cell, key: compares ? change : row => to[row]};
}

const columns = [
  {
    title: "Pipeline", width: "132px", isText: true, key: row => parseInt(shaders.hash[row].slice(0, 13), 16),
    cell: row => element("span", `left mono ${listingOf.has(row) ? "has-code" : ""}`, shaders.hash[row]),
  },
  textColumn("Stage", "80px", "stage"),
  shaders.name.some(place => shaders.texts[place]) && textColumn("Name", "minmax(120px, 2fr)", "name"),
  new Set(shaders.program).size > 1 && textColumn("Program", "minmax(120px, 2fr)", "program"),
  study.hasUse && {title: "Calls", width: "76px", key: row => shaders.calls[row], cell: row => element("span", "", whole(shaders.calls[row]))},
  ...metrics.map(metric => metricColumn(metric)),
  after.create_us.some(Boolean) && metricColumn({field: "create_us", title: "Compile time"}, duration),
].filter(Boolean);

function drawRows() {
  const scroller = $("scroller");
  const first = Math.max(Math.floor(scroller.scrollTop / rowHeight) - 5, 0);
  const rows = Array.from(shown.subarray(first, first + Math.ceil(innerHeight / rowHeight) + 10), row => {
    const node = element("div", "row", ...columns.map(column => column.cell(row)));
    node.setAttribute("role", "row");
    for (const cell of node.children) cell.setAttribute("role", "cell");
    node.onclick = () => getSelection().isCollapsed && openShader(row);
    return node;
  });
  $("rows").style.transform = `translateY(${first * rowHeight}px)`;
  $("rows").replaceChildren(...rows);
}

// A row is shown if it has every word of the search.
function applySearch() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) {
    searchTexts ??= shaders.hash.map((hash, row) =>
      `${hash}.${textOf("stage", row)} ${shaders.archiveHash[row]} ${textOf("name", row)} ${textOf("program", row)}`.toLowerCase());
  }
  shown = order.filter(row => passesFilter(row) && words.every(word => searchTexts[row].includes(word)));
  $("count").textContent = shown.length === shaderCount ? whole(shaderCount) : `${whole(shown.length)} of ${whole(shaderCount)}`;
  $("extent").style.height = `${shown.length * rowHeight}px`;
  $("scroller").scrollTop = 0;
  drawRows();
}

function sortRows(key, direction, column) {
  const keys = Float64Array.from(shaders.hash, (_, row) => direction * key(row));
  order.sort((a, b) => keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : a - b);
  for (const {button} of columns) button.removeAttribute("aria-sort");
  column?.button.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  $("order").textContent = "";
  applySearch();
}

// The largest changes, or values, of the chosen statistic. Where use was counted, they are weighed by it.
function sortByImportance() {
  const {field, title} = chosenMetric;
  const size = row => compares ? Math.abs(after[field][row] - before[field][row]) : after[field][row];
  sortRows(row => size(row) * (study.hasUse ? shaders.calls[row] + 1e-9 : 1), -1);
  $("order").textContent = `largest ${compares ? "change in " : ""}${title}${study.hasUse ? " \u00d7 calls" : ""} first`;
}

function showTable() {
  $("scroller").style.setProperty("--columns", columns.map(column => column.width).join(" "));
  for (const column of columns) {
    column.button = element("button", column.isText ? "left" : "", column.title);
    column.button.setAttribute("role", "columnheader");
    column.button.onclick = () => {
      const now = {ascending: 1, descending: -1}[column.button.getAttribute("aria-sort")];
      sortRows(column.key, now ? -now : column.isText ? 1 : -1, column);
    };
    $("head").append(column.button);
  }
  const outcome = row => judge(chosenMetric, after[chosenMetric.field][row] - before[chosenMetric.field][row]);
  offerChoice("filter", {
    All: passesFilter,
    ...compares && {Changed: row => shaders.affected[row], Helped: row => outcome(row) === "better", Hurt: row => outcome(row) === "worse"},
    ...listingOf.size > 0 && {"With code": row => listingOf.has(row)},
  }, filter => {
    passesFilter = filter;
    applySearch();
  });
  $("search").oninput = applySearch;
  $("search").onkeydown = event => {
    if (event.key !== "Enter" || shown.length === 0) return;
    event.preventDefault();
    openShader(shown[0]);
  };
  $("scroller").onscroll = drawRows;
  sortByImportance();
}
