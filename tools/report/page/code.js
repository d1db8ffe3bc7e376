// One shader: its figures, its GLSL, and both sides' code in step.
let openRow = -1;

// Registers are allocated anew after any change, so lines pair up by their opcodes alone. Gives {a, b} for each line on
// the screen, where a side that has none is undefined. This is the longest common subsequence, within a band around
// the diagonal that narrows as the code grows.
function alignLines(a, b) {
  const numbers = new Map();
  const [opsA, opsB] = [a, b].map(lines => lines.map(line => {
    const opcode = line.trim().split(" ")[0].replace(/_e(32|64)$|^.*:$/, "");
    if (!numbers.has(opcode)) numbers.set(opcode, numbers.size);
    return numbers.get(opcode);
  }));
  const width = Math.min(b.length + 1, Math.ceil(1e7 / (a.length + 1)));
  const starts = Int32Array.from({length: a.length + 1}, (_, i) => Math.round(i * (b.length + 1 - width) / Math.max(a.length, 1)));
  const common = new Uint32Array((a.length + 1) * width);
  const at = (i, j) => j < starts[i] || j >= starts[i] + width ? 0 : common[i * width + j - starts[i]];
  for (let i = a.length - 1; i >= 0; --i) {
    for (let j = Math.min(starts[i] + width, b.length) - 1; j >= starts[i]; --j) {
      common[i * width + j - starts[i]] = opsA[i] === opsB[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const [fromA, fromB] = [i, j];
    while ((i < a.length || j < b.length) && opsA[i] !== opsB[j]) {
      if (j === b.length || (i < a.length && j >= starts[i] && at(i + 1, j) >= at(i, j + 1))) ++i; else ++j;
    }
    for (let k = 0; k < Math.max(i - fromA, j - fromB); ++k) {
      pairs.push({a: fromA + k < i ? a[fromA + k] : undefined, b: fromB + k < j ? b[fromB + k] : undefined});
    }
    if (i < a.length) pairs.push({a: a[i++], b: b[j++], matches: true});
  }
  return pairs;
}

function pairedLine({a, b, matches}) {
  const half = (text, only) => element("span", matches ? (a === b ? "same" : "") : text === undefined ? "" : only, text ?? "");
  return element("div", "line", half(a, "only-a"), half(b, "only-b"));
}

function showAssembly(texts) {
  const sides = texts.map(text => (text || "This side has no dump.").trimEnd().split("\n"));
  const lines = compares ? alignLines(...sides).map(pairedLine) : sides[0].map(line => element("div", "line", element("span", "", line)));
  // In groups, which the browser lays out only once they come into view.
  const groups = [];
  for (let first = 0; first < lines.length; first += 200) {
    const group = element("div", "lines", ...lines.slice(first, first + 200));
    group.style.containIntrinsicHeight = `auto ${17 * group.childElementCount}px`;
    groups.push(group);
  }
  $("assembly").replaceChildren(...groups);
  $("assembly-title").replaceChildren(...study.sides.map((side, place) => element("span", "", badge(place), side.name)));
}

function figureOf(metric, row) {
  const [from, to] = [before[metric.field][row], after[metric.field][row]];
  const value = from === to ? whole(to) : `${whole(from)} \u2192 ${whole(to)}`;
  return element("span", "", note(metric.title, " "), element("span", judge(metric, to - from), value));
}

function openShader(row) {
  openRow = row;
  const listing = listingOf.get(row);
  $("shader-title").textContent = `${shaders.hash[row]}.${textOf("stage", row)}`;
  $("shader-origin").textContent = [textOf("name", row), textOf("program", row), shaders.archiveHash[row],
    study.hasUse && counted(shaders.calls[row], "call")].filter(Boolean).join(" \u00b7 ");
  $("shader-figures").replaceChildren(
    ...[...metrics, {field: "sgprs", title: "SGPRs"}, {field: "wave_size", title: "Wave size"}].map(metric => figureOf(metric, row)));
  $("code").hidden = !listing;
  $("no-code").textContent = listing ? "" : listings.hasDumps ?
    `The page has the code of ${counted(listingOf.size, "shader")}, and not of this one. vkgraft report --code N holds more.` :
    "To see the code here, run the program with --dump DIR, and give vkgraft report the same option.";
  if (listing) {
    $("glsl").textContent = listings.texts[listing.glsl] || "// The dumps have no SPIR-V of this shader.";
    showAssembly(listing.code.map(place => listings.texts[place]));
  }
  $("tip").hidden = true;
  if (!$("shader").open) $("shader").showModal();
  $("glsl").scrollTop = $("assembly").scrollTop = 0;
}

function stepShader(by) {
  const row = shown[shown.indexOf(openRow) + by];
  if (row !== undefined) openShader(row);
}

function prepareDialog() {
  const dialog = $("shader");
  $("previous").onclick = () => stepShader(-1);
  $("next").onclick = () => stepShader(1);
  $("close").onclick = () => dialog.close();
  dialog.onkeydown = event => {
    const by = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (by && event.target.tagName === "BUTTON") stepShader(by);
  };
}
