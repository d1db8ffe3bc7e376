// The data that tools/report/html.cpp wrote, and what the parts of the page share.
const $ = id => document.getElementById(id);
const study = JSON.parse($("study").textContent);
const listings = JSON.parse($("listings").textContent);
const listingOf = new Map(listings.shaders.map(listing => [listing.row, listing]));
const shaders = study.shaders;
const shaderCount = shaders.hash.length;
const compares = study.sides.length === 2;
const before = shaders.values[0];
const after = shaders.values.at(-1);
const textOf = (column, row) => shaders.texts[shaders[column][row]];

const titles = {
  code_size: "Code size", instructions: "Instructions", latency: "Latency", inv_throughput: "Inv. throughput",
  waves: "Waves",
};
const metrics = study.metrics
  .filter(({field}) => field === study.ranking || before[field].some(Boolean) || after[field].some(Boolean))
  .map(metric => ({...metric, title: titles[metric.field] ?? metric.label}));
let chosenMetric = metrics.find(metric => metric.field === study.ranking);

// Strings among the children become text nodes, so nothing from a game is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const badge = side => compares ? element("span", `badge ${"ab"[side]}`, "AB"[side]) : "";
const sideColour = side => compares ? `--${"ab"[side]}` : "--accent";
const note = (...children) => element("span", "note", ...children);

// A row of buttons, of which the first starts pressed. `choices` maps labels to values.
function offerChoice(id, choices, onChoice) {
  const buttons = Object.entries(choices).map(([label, value], place) => {
    const button = element("button", "", label);
    button.setAttribute("aria-pressed", place === 0);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      onChoice(value);
    };
    return button;
  });
  $(id).replaceChildren(...(buttons.length > 1 ? buttons : []));
}

const whole = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const relative = (from, to) => from === to ? 0 : (to - from) / from;

function percent(fraction, decimals = 2) {
  if (fraction === Infinity) return "new";
  return (fraction > 0 ? "+" : fraction < 0 ? "\u2212" : "") + Math.abs(100 * fraction).toFixed(decimals) + "%";
}

function duration(us) {
  const [size, unit] = us < 1e3 ? [us, "\u00b5s"] : us < 1e6 ? [us / 1e3, "ms"] : [us / 1e6, "s"];
  return `${whole(Number(size.toPrecision(3)))} ${unit}`;
}

// The class that colours a change.
function judge(metric, change) {
  return change === 0 ? "" : change > 0 === Boolean(metric.moreIsBetter) ? "better" : "worse";
}
