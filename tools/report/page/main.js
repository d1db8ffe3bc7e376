function drawPlots() {
  drawChanges();
  drawCompileTimes();
  if (study.ab) drawFrames();
}

showSides();
if (study.ab) showAb(study.ab);
offerChoice("totals-scope", {
  "All shaders": "all",
  ...compares && {"Changed shaders": "affected"},
  ...study.hasUse && {"Weighed by use": "use"},
}, showTotals);
showTotals("all");
showFallbacks();
showTable();
prepareDialog();
drawPlots();

onresize = () => {
  drawPlots();
  drawRows();
};
matchMedia("(prefers-color-scheme: dark)").onchange = drawPlots;
onkeydown = event => {
  if (event.key !== "/" || event.target === $("search") || $("shader").open) return;
  event.preventDefault();
  $("search").focus();
};
