// report_test.cpp adds this to a report's page. Each check uses the page as a reader would.
const find = selector => document.querySelector(selector);
const findAll = selector => [...document.querySelectorAll(selector)];
const textsAt = selector => findAll(selector).map(node => node.textContent).join("|");
const press = (selector, label) => findAll(`${selector} button`).find(button => button.textContent.startsWith(label)).click();

function expect(condition, what) {
  if (!condition) throw new Error(`expected ${what}`);
}

function expectText(selector, part) {
  expect(textsAt(selector).includes(part), `"${part}" at ${selector}, which has "${textsAt(selector).slice(0, 500)}"`);
}

// Axes and labels are grey, so a strong colour is data.
function expectData(selector) {
  const canvas = find(selector);
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  expect(pixels.some((red, at) => at % 4 === 0 && pixels[at + 3] > 60 && Math.abs(red - pixels[at + 2]) > 70), `data in ${selector}`);
}

function type(text) {
  find("#search").value = text;
  find("#search").dispatchEvent(new Event("input"));
}

function checkAbTest() {
  expectText("#verdict", "B takes 10.00% more GPU time than A");
  expectText("#totals", "Instructions+1.89%53 \u2192 54");
  press("#totals-scope", "Weighed");
  expectText("#totals", "Instructions+33.33%30 \u2192 40");
  for (const place of ["h1", "#fallbacks", "#rows", "#ab-pipelines"]) expectText(place, "><img src=x onerror=");
  ["#frame-plot", "#change-plot", "#time-plot"].forEach(expectData);
  find("#rows .row").click();
  expect(find("dialog").open, "the dialog to open");
  expectText("#glsl", "12345u");
  expectText("#assembly .line span", "s_load_dword s0, s[2:3]|s_load_dword s1, s[2:3]||s_nop <b>|v_mov_b32 v0, s0|v_mov_b32 v0, s1");
  expect(textsAt(".only-a, .only-b") === "s_nop <b>", "one line to be marked");
  find("#next").click();
  expectText("#no-code", "not of this one");
  expect(!find("img, [src], [href], #assembly b"), "no markup from the log, and nothing from outside");
}

function checkLargeTable() {
  expectText("#count", "150,000");
  expectText("#rows .row:first-child", "000000000001e240");
  expectData("#change-plot");
  press("#head", "Pipeline");
  expectText("#rows .row:first-child", "0000000000000001");
  find("#scroller").scrollTop = 1e9;
  find("#scroller").dispatchEvent(new Event("scroll"));
  expectText("#rows .row:last-child", "00000000000249f0");
  expect(findAll("#rows .row").length < 100, "elements for the rows in view only");
  press("#head", "Instructions");
  press("#head", "Instructions");
  expectText("#rows .row:first-child", "100\u22122.0%");
  type("COMPUTE 0001E24");
  expectText("#count", "17 of 150,000");
  press("#filter", "Hurt");
  expectText("#count", "1 of 150,000");
}

function checkEmpty() {
  expectText("#fallbacks", "No pipeline fell back");
  expect(find("#count").textContent === "0" && typeof onresize === "function", "the page's script to reach its end");
}

function runCheck(check) {
  let result = "passed";
  try {
    check();
  } catch (error) {
    result = error.stack;
  }
  const body = document.createElement("body");
  body.textContent = result;
  document.documentElement.replaceChildren(body);
}
