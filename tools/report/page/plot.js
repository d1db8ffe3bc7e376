// Plots on a canvas, since 150,000 points are too many for SVG.
function linearAxis(low, high, label) {
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => power * factor >= rough * 0.999);
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  const ticks = Array.from({length: last - first + 1}, (_, i) => (first + i) * step);
  return {ticks, label, share: value => (value / step - first) / (last - first)};
}

function logAxis(low, high, label) {
  const first = Math.floor(Math.log10(Math.max(low, 1)));
  const last = Math.max(Math.floor(Math.log10(Math.max(high, 1))) + 1, first + 1);
  const ticks = Array.from({length: last - first + 1}, (_, i) => 10 ** (first + i));
  return {ticks, label, share: value => (Math.log10(Math.max(value, 1)) - first) / (last - first)};
}

const least = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = values => values.reduce((a, b) => Math.max(a, b), 0);
const quantile = (values, share) => Float64Array.from(values).sort()[Math.max(Math.ceil(share * values.length) - 1, 0)];

class Plot {
  constructor(id) {
    this.canvas = $(id);
    const {clientWidth: width, clientHeight: height} = this.canvas;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.canvas.onmousemove = this.canvas.onclick = null;
    this.pen = this.canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "12px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    this.box = {left: 62, right: width - 24, top: 10, bottom: height - 42};
  }

  use(colour, alpha = 1) {
    this.pen.fillStyle = getComputedStyle(this.canvas).getPropertyValue(colour);
    this.pen.globalAlpha = alpha;
  }

  write(text, x, y, align = "center") {
    this.use("--dim");
    this.pen.textAlign = align;
    this.pen.fillText(text, x, y);
  }

  say(text) {
    this.write(text, (this.box.left + this.box.right) / 2, this.box.bottom / 2);
  }

  // Values beyond an axis lie at its end.
  drawAxes(across, up, caption) {
    const {left, right, top, bottom} = this.box;
    const clamp = share => Math.min(Math.max(share, 0), 1);
    this.x = value => left + clamp(across.share(value)) * (right - left);
    this.y = value => bottom - clamp(up.share(value)) * (bottom - top);
    for (const tick of up.ticks) {
      this.use(tick === 0 ? "--dim" : "--line");
      this.pen.fillRect(left, Math.round(this.y(tick)), right - left, 1);
      this.write(up.label(tick), left - 8, this.y(tick), "right");
    }
    for (const tick of across.ticks) this.write(across.label(tick), this.x(tick), bottom + 15);
    this.write(caption, (left + right) / 2, bottom + 34);
  }

  // Each point is {x, y}. The more there are in all, the smaller and fainter.
  drawPoints(points, colour, total) {
    const size = total > 20000 ? 2 : total > 2000 ? 3 : 5;
    this.use(colour, total > 20000 ? 0.3 : 0.7);
    for (const {x, y} of points) this.pen.fillRect(this.x(x) - size / 2, this.y(y) - size / 2, size, size);
  }

  // `find` takes a place on the canvas, and gives {text, open} or nothing.
  onPointer(find) {
    this.canvas.onclick = event => find(event.offsetX, event.offsetY)?.open?.();
    this.canvas.onmouseleave = () => $("tip").hidden = true;
    this.canvas.onmousemove = event => {
      const found = find(event.offsetX, event.offsetY);
      const tip = $("tip");
      tip.hidden = !found;
      this.canvas.style.cursor = found?.open ? "pointer" : "";
      if (!found) return;
      tip.textContent = found.text;
      tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24)}px`;
      tip.style.top = `${event.clientY + 14}px`;
    };
  }

  onPoints(points, describe) {
    this.onPointer((x, y) => {
      let nearest;
      let reach = 10 ** 2;
      for (const point of points) {
        const distance = (this.x(point.x) - x) ** 2 + (this.y(point.y) - y) ** 2;
        if (distance < reach) [nearest, reach] = [point, distance];
      }
      return nearest && describe(nearest);
    });
  }

  // One list of values for each side.
  drawHistogram(lists, label, caption, noun) {
    const across = logAxis(least(lists.map(least)), most(lists.map(most)), label);
    const binCount = (across.ticks.length - 1) * 8;
    const edge = bin => across.ticks[0] * 10 ** (bin / 8);
    const counts = lists.map(values => {
      const bins = new Array(binCount).fill(0);
      for (const value of values) ++bins[Math.min(Math.floor(across.share(value) * binCount), binCount - 1)];
      return bins;
    });
    this.drawAxes(across, linearAxis(0, Math.max(most(counts.map(most)), 5), compact), caption);
    const width = (this.box.right - this.box.left) / binCount;
    const barWidth = (width - 2) / lists.length;
    counts.forEach((bins, side) => {
      this.use(sideColour(side));
      bins.forEach((count, bin) => {
        const height = count && Math.max(this.box.bottom - this.y(count), 1);
        this.pen.fillRect(this.box.left + bin * width + 1 + side * barWidth, this.box.bottom, barWidth, -height);
      });
    });
    this.onPointer(x => {
      const bin = Math.floor((x - this.box.left) / width);
      if (bin < 0 || bin >= binCount) return null;
      const lines = counts.map((bins, side) => (compares ? `${"AB"[side]}: ` : "") + counted(bins[bin], noun));
      return {text: [`${label(edge(bin))} to ${label(edge(bin + 1))}`, ...lines].join("\n")};
    });
  }
}
