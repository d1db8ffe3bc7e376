#include <algorithm>
#include <charconv>
#include <cmath>

#include "store/ab_result.h"
#include "store/hash.h"
#include "store/printable.h"

// The layer prints this too, inside a program whose locale must not matter.
namespace vkgraft::store {
namespace {

constexpr size_t kLabelWidth = 30;
constexpr size_t kColumnWidth = 12;
constexpr size_t kPipelinesShown = 10;

std::string fixed(double value, int decimals) {
  char text[400];
  return {text, std::to_chars(text, text + sizeof text, value, std::chars_format::fixed, decimals).ptr};
}

// A modelled time can be far below a microsecond.
std::string four_digits(double value) {
  constexpr int kMostDecimals = 8;
  return fixed(value,
               value > 0 ? std::clamp(3 - static_cast<int>(std::floor(std::log10(value))), 0, kMostDecimals) : 0);
}

std::string percent(double fraction) { return fixed(100 * fraction, 2) + "%"; }
std::string change(double fraction) { return (fraction >= 0 ? "+" : "") + percent(fraction); }

std::string column(const std::string& text) {
  return std::string(kColumnWidth - std::min(kColumnWidth - 1, text.size()), ' ') + text;
}

std::string row(std::string label, const std::string& a, const std::string& b, const std::string& rest = "") {
  label.resize(std::max(kLabelWidth, label.size()), ' ');
  return label + column(a) + column(b) + (rest.empty() ? "" : "   " + rest) + "\n";
}

std::string interval(const std::optional<Difference>& difference) {
  if (!difference) return "";
  return change(difference->estimate) + " (" + change(difference->low) + " to " + change(difference->high) + ")";
}

std::string table(const AbResult& result, bool modelled) {
  const auto& [a, b] = result.sides;
  const bool frames = result.unit == Unit::frame;
  return row("", "A", "B", result.gpu ? "B against A (95% interval)" : "") +
         row(frames ? "Frames" : "Submissions", std::to_string(a.frames), std::to_string(b.frames)) +
         row(modelled ? "GPU busy, ms (modelled)" : "GPU busy, ms", four_digits(a.gpu_ms), four_digits(b.gpu_ms),
             interval(result.gpu)) +
         row(frames ? "Frame time, ms" : "Between submissions, ms", four_digits(a.frame_ms), four_digits(b.frame_ms),
             interval(result.frame)) +
         row(frames ? "Average FPS" : "Submissions a second", fixed(a.fps, 1), fixed(b.fps, 1)) +
         row("1% low", fixed(a.low_fps, 1), fixed(b.low_fps, 1));
}

std::string verdict(const AbResult& result, const RunRecord& run) {
  if (!result.gpu) {
    return std::string("No answer yet: that takes at least three pairs of ") + (result.whole_runs ? "runs" : "blocks") +
           " with GPU work.\n";
  }
  const Difference& gpu = *result.gpu;
  const std::string share =
      "The code differed in " + fixed(100 * result.differing_share, 1) + "% of the draws and dispatches.\n";
  if (!gpu.is_measurable()) {
    return "No measurable difference in GPU time. The smallest that this test could have seen is " +
           percent(gpu.detectable) + ".\n" + share;
  }
  const bool b_is_slower = gpu.estimate > 0;
  const std::string slower = b_is_slower ? "B (" + printable(run.side_b) : "A (" + printable(run.side_a);
  const double extra = b_is_slower ? gpu.estimate : 1 / (1 + gpu.estimate) - 1;
  return slower + ") is slower: it takes " + percent(extra) + " more GPU time.\n" + share;
}

std::string pipeline_table(const AbResult& result) {
  if (result.pipelines.empty()) return "";
  std::string text = "\n" + row("Pipeline, us a call", "A", "B", "Change to the timed total");
  for (size_t i = 0; i < std::min(kPipelinesShown, result.pipelines.size()); ++i) {
    const PipelineDifference& pipeline = result.pipelines[i];
    std::string rest = change(pipeline.share);
    if (!pipeline.name.empty()) rest.append("  ").append(printable(pipeline.name));
    text += row(to_hex(pipeline.hash), four_digits(pipeline.a_us), four_digits(pipeline.b_us), rest);
  }
  return text;
}

}  // namespace

std::string describe_ab(const AbResult& result, std::span<const RunRecord> runs) {
  const auto found = std::find_if(runs.begin(), runs.end(), [&](const RunRecord& run) { return run.id == result.run; });
  const RunRecord run = found == runs.end() ? RunRecord{} : *found;
  std::string text = "A: " + printable(run.side_a) + "\nB: " + printable(run.side_b) + "\n";
  if (result.never_records) {
    text += "The program does not record its command buffers again, so the sides alternate in whole runs.\n";
  }
  if (result.blocks.empty()) return text + "Nothing has been measured.\n";
  text += std::to_string(result.pairs) + (result.pairs == 1 ? " pair of " : " pairs of ") +
          (result.whole_runs ? "whole runs" : "blocks") +
          (result.unit == Unit::submission ? ". The program presents nothing, so submissions are measured" : "") +
          ".\n\n";
  return text + table(result, run.modelled) + "\n" + verdict(result, run) + pipeline_table(result);
}

}  // namespace vkgraft::store
