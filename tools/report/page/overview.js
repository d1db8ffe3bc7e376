// All that stands above the table of shaders.
const distinct = values => [...new Set(values)].filter(Boolean);
const isModelled = study.sides.some(side => side.runs.some(run => run.modelled));

function showSides() {
  const programs = distinct(study.sides.flatMap(side => side.runs.map(run => run.program)));
  $("subject").textContent = programs.length > 3 ? counted(programs.length, "program") : programs.join(", ");
  document.title = `vkgraft report ${$("subject").textContent}`;
  $("sides").append(...study.sides.map((side, place) => {
    const all = pick => distinct(side.runs.map(pick));
    const compiler = run => run.sides[study.ab ? place : 1] || `${run.compiler} ${run.options}`.trim();
    const share = (100 * side.ours / Math.max(side.ours + side.drivers, 1)).toFixed(1);
    const made = side.isCsv ? [] : [`${whole(side.ours)} by vkgraft (${share}%)`];
    if (side.cached) made.push(`${whole(side.cached)} of those from the cache`);
    if (side.unpaired) made.push(`${whole(side.unpaired)} on this side only`);
    const devices = all(run => `${run.modelled ? "Simulated " : ""}${run.gpu} \u00b7 ${run.driver}`);
    return element("div", "card",
      element("p", "", badge(place), element("b", "", all(compiler).join(", ") || "Statistics"), " \u2002", note(side.name)),
      element("p", "", [counted(side.ours + side.drivers, "pipeline"), ...made].join(", ")),
      element("p", "note", [...devices, ...all(run => run.time).slice(-1)].join(" \u00b7 ")),
      ...all(run => run.inactive && `vkgraft left the device alone: ${run.inactive}`).concat(all(run => run.note))
        .map(text => element("p", "worse", text)));
  }));
}

function showTotals(scope) {
  const weights = {all: () => 1, affected: row => shaders.affected[row], use: row => shaders.calls[row]};
  const changed = shaders.affected.reduce((a, b) => a + b, 0);
  $("totals-note").textContent = (compares ? `B against A. The code of ${whole(changed)} of ` : "") +
    counted(shaderCount, "shader") + (compares ? " differs" : "") + ". Latency and throughput are modelled.";
  $("totals").replaceChildren(...metrics.map(metric => {
    const [from, to] = [before, after].map(side => side[metric.field].reduce((sum, value, row) => sum + value * weights[scope](row), 0));
    const size = value => value < 1e6 ? whole(value) : compact(value);
    const tile = element("button", "card tile", note(metric.title), ...(compares ?
      [element("b", judge(metric, to - from), percent(relative(from, to))), note(`${size(from)} \u2192 ${size(to)}`)] :
      [element("b", "", size(to)), note(`largest ${whole(most(after[metric.field]))}`)]));
    tile.title = "Plot and sort by this";
    tile.setAttribute("aria-pressed", metric === chosenMetric);
    tile.onclick = () => {
      chosenMetric = metric;
      for (const other of $("totals").children) other.setAttribute("aria-pressed", other === tile);
      drawChanges();
      sortByImportance();
    };
    return tile;
  }));
}

function drawChanges() {
  const {field, title} = chosenMetric;
  const plot = new Plot("change-plot");
  $("change-title").textContent = compares ? `Changes: ${title}` : title;
  if (shaderCount === 0) return plot.say("No shader has statistics.");
  if (!compares) return plot.drawHistogram([after[field]], compact, `Shaders by ${title}`, "shader");
  const points = [];
  before[field].forEach((from, row) => {
    if (from !== after[field][row]) points.push({x: from, y: relative(from, after[field][row]), row});
  });
  const [better, worse] = ["better", "worse"].map(kind => points.filter(point => judge(chosenMetric, point.y) === kind));
  $("change-note").replaceChildren(element("span", "better", `${whole(better.length)} helped`), ", ",
    element("span", "worse", `${whole(worse.length)} hurt`), `, ${whole(shaderCount - points.length)} the same`);
  if (points.length === 0) return plot.say("No shader changed in this.");
  const changes = points.map(point => point.y === Infinity ? 1 : point.y);
  const sizes = points.map(point => point.x);
  // A few shaders that more than doubled would flatten all the others.
  const highest = Math.min(most(changes), Math.max(quantile(changes, 0.99), 1));
  const up = linearAxis(Math.min(least(changes), 0), highest, tick => percent(tick, 1).replace(".0", ""));
  plot.drawAxes(logAxis(least(sizes), most(sizes), compact), up, `${title} on side A. Click a shader to open it.`);
  plot.drawPoints(better, "--better", points.length);
  plot.drawPoints(worse, "--worse", points.length);
  plot.onPoints(points, ({x, y, row}) => ({
    text: `${shaders.hash[row]}.${textOf("stage", row)} ${textOf("name", row)}\n${whole(x)} \u2192 ${whole(after[field][row])} (${percent(y)})`,
    open: () => openShader(row),
  }));
}

function drawCompileTimes() {
  const lists = study.sides.map(side => side.createUs);
  const plot = new Plot("time-plot");
  if (most(lists.map(most)) === 0) return plot.say("No times were recorded.");
  $("time-legend").replaceChildren(...lists.map((times, side) => element("span", "legend", badge(side),
    times.length ? `${duration(times.reduce((a, b) => a + b))} in all, median ${duration(quantile(times, 0.5))}` : "none")));
  plot.drawHistogram(lists, duration, "Pipelines by how long the program waited for them", "pipeline");
}

function showFallbacks() {
  const longest = most(study.sides.flatMap(side => side.fallbacks.map(([, count]) => count)));
  if (longest === 0) return $("fallbacks").append(note("No pipeline fell back to the driver."));
  $("fallbacks").append(...study.sides.map((side, place) => {
    const total = side.fallbacks.reduce((sum, [, count]) => sum + count, 0);
    const list = element("div", "", element("p", "note", badge(place), `${counted(total, "pipeline")} fell back`));
    for (const [reason, count] of side.fallbacks) {
      const bar = element("div", "bar");
      bar.style.width = `${100 * count / longest}%`;
      list.append(element("div", "reason", element("span", "", whole(count)), bar, element("span", "", reason)));
    }
    return list;
  }));
}

function fillFigures(id, heads, rows) {
  const line = (tag, cells) => element("tr", "", ...cells.map(cell => element(tag, "", cell)));
  $(id).hidden = rows.length === 0;
  $(id).append(line("th", heads), ...rows.map(cells => line("td", cells)));
}

function showVerdict({gpu, pairs, wholeRuns, differingShare}) {
  const change = gpu && (gpu.low > 0 || gpu.high < 0) ? gpu.estimate : 0;
  const unsigned = fraction => percent(Math.abs(fraction)).replace("+", "");
  const time = isModelled ? "modelled GPU time" : "GPU time";
  $("verdict").className = `verdict ${judge({}, change)}`;
  $("verdict").textContent = !gpu ? "No answer yet: too few frames were measured" : change === 0 ?
    `No measurable difference in ${time}` : `B takes ${unsigned(change)} ${change > 0 ? "more" : "less"} ${time} than A`;
  $("verdict-detail").textContent = `From ${counted(pairs, "pair")} of ${wholeRuns ? "whole runs" : "blocks"}. ` +
    `The code differed in ${unsigned(differingShare)} of the draws and dispatches.` +
    (gpu && change === 0 ? ` The smallest difference that this test could have seen is ${unsigned(gpu.detectable)}.` : "");
}

function showAb(ab) {
  $("ab").hidden = false;
  showVerdict(ab);
  const interval = known => known ? `${percent(known.estimate)} (${percent(known.low)} to ${percent(known.high)})` : "";
  const both = format => ab.sides.map(format);
  const frames = ab.unit === "frame";
  fillFigures("ab-figures", ["", badge(0), badge(1), "B against A (95% interval)"], [
    [isModelled ? "GPU busy (modelled)" : "GPU busy", ...both(side => duration(1e3 * side.gpuMs)), interval(ab.gpu)],
    [frames ? "Frame time" : "Between submissions", ...both(side => duration(1e3 * side.frameMs)), interval(ab.frame)],
    [frames ? "Average FPS" : "Submissions a second", ...both(side => side.fps.toFixed(1)), ""],
    ["1% low", ...both(side => side.lowFps.toFixed(1)), ""],
    [frames ? "Frames" : "Submissions", ...both(side => whole(side.frames)), ""],
  ]);
  fillFigures("ab-pipelines", ["Pipeline, time of a call", badge(0), badge(1), "Change to the total"],
    ab.pipelines.slice(0, 5).map(({hash, name, a, b, share}) => [
      element("span", "", element("span", "mono", hash), ` ${name}`), duration(a), duration(b),
      element("span", judge({}, share), percent(share))]));
  $("frame-legend").append(badge(0), badge(1));
  offerChoice("frame-series", {"GPU busy": "gpu", [frames ? "Frame time" : "Between submissions"]: "frame"}, series => {
    frameSeries = series;
    drawFrames();
  });
}

let frameSeries = "gpu";

function drawFrames() {
  const plot = new Plot("frame-plot");
  const points = study.ab.blocks.flatMap(block => block[frameSeries].map(ns => ({y: ns / 1e3, side: block.side})));
  if (points.length === 0) return plot.say("Nothing has been measured.");
  points.forEach((point, place) => point.x = place);
  const times = points.map(point => point.y);
  // A few long frames would flatten all the others.
  const up = linearAxis(0.98 * least(times), 1.02 * quantile(times, 0.995), duration);
  const across = linearAxis(0, Math.max(points.length, 5), whole);
  across.ticks = across.ticks.filter(tick => tick <= points.length);
  across.share = place => place / points.length;
  plot.drawAxes(across, up, `Each measured ${study.ab.unit}, in order. The longest lie at the upper edge.`);
  for (const side of [0, 1]) plot.drawPoints(points.filter(point => point.side === side), sideColour(side), points.length);
  plot.onPoints(points, ({x, y, side}) => ({text: `${study.ab.unit} ${whole(x)}, side ${"AB"[side]}: ${duration(y)}`}));
}
