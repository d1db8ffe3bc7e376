#include "layer/activity/experiment.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "store/hash.h"

namespace vkgraft::layer {
namespace {

using store::AbSide;
using store::Event;

constexpr double kNsPerSecond = 1e9;
// After a change of side, caches are cold, and a present still waits for frames of the other side.
constexpr uint32_t kMostSettlingFrames = 3;
// A program records each swapchain image's commands once. After this many frames more, it will not do so again.
constexpr uint64_t kRepeatsThatTell = 64;
constexpr uint64_t kMostSwapchainImages = 8;

// Each pair has both sides, and a coin decides their order.
AbSide side_at(uint64_t index, uint64_t seed) {
  const uint64_t pair = index / 2;
  return (store::hash_of(&pair, sizeof pair, seed) ^ index) & 1 ? AbSide::b : AbSide::a;
}

}  // namespace

Experiment::Experiment(Plan plan, std::function<void(const std::string&)> write, uint64_t now_ns)
    : plan_(std::move(plan)), write_(std::move(write)), frame_began_ns_(now_ns), delay_began_ns_(now_ns) {
  update_phase(now_ns);
}

Turn Experiment::turn() const {
  if (plan_.whole_run) return {0, side_at(*plan_.whole_run, plan_.seed)};
  const uint64_t block = block_.load(std::memory_order_relaxed);
  return {block, is_over_.load(std::memory_order_relaxed) ? AbSide::a : side_at(block, plan_.seed)};
}

void Experiment::begin_presenting(uint64_t now_ns) {
  if (unit_ == store::Unit::frame) return;
  write_block();
  unit_ = store::Unit::frame;
  first_frame_ += frames_.size();
  frames_.assign(1, {.is_spoilt = true});  // The first frame holds the program's loading.
  block_ = (block_ | 1) + 1;
  frames_in_block_ = measured_ns_ = new_frames_ = repeated_frames_ = 0;
  frame_began_ns_ = delay_began_ns_ = now_ns;
  is_over_ = false;
  phase_ = Phase::waiting;
  update_phase(now_ns);
}

// A command buffer that is submitted again has the side of long ago. It is background to both sides alike.
void Experiment::add_work(const Recording& recording) {
  if (recording.calls == 0) return;
  Frame& frame = frames_.back();
  frame.calls += recording.calls;
  if (recording.submissions > 0 && !plan_.whole_run) {
    frame.repeated_differing_calls[static_cast<size_t>(recording.turn.side)] += recording.differing_calls;
    return;
  }
  frame.differing_calls += recording.differing_calls;
  frame.is_spoilt |=
      frame.turn && (frame.turn->block != recording.turn.block || frame.turn->side != recording.turn.side);
  frame.turn = recording.turn;
}

uint64_t Experiment::expect_times() {
  ++frames_.back().awaited;
  return first_frame_ + frames_.size() - 1;
}

void Experiment::end_frame(uint64_t now_ns) {
  const uint64_t length = now_ns - std::min(frame_began_ns_, now_ns);
  frame_began_ns_ = now_ns;
  if (++frames_in_block_ == plan_.settings.block_frames) {
    frames_in_block_ = 0;
    ++block_;
  }
  if (phase_ == Phase::measuring) {
    if (results_.events.empty() && has_work()) write_event(plan_.whole_run ? Event::started_whole_run : Event::started);
    frames_.back().frame_ns = length;
    if (!results_.events.empty() && !frames_.back().is_spoilt) measured_ns_ += length;
    frames_.emplace_back();
  } else {
    frames_.back() = {};
  }
  update_phase(now_ns);
  take_finished_frames();
}

// The delay starts again whenever the trigger file appears, to leave time for switching back to the game.
void Experiment::update_phase(uint64_t now_ns) {
  if (phase_ >= Phase::ending) return;
  const store::AbSettings& settings = plan_.settings;
  const bool triggered = settings.trigger_path.empty() || access(settings.trigger_path.c_str(), F_OK) == 0;
  if (!triggered) delay_began_ns_ = now_ns;
  if (settings.duration_seconds > 0 && measured_ns_ >= settings.duration_seconds * kNsPerSecond) {
    phase_ = Phase::ending;
  } else {
    const bool has_waited = now_ns - std::min(delay_began_ns_, now_ns) >= settings.delay_seconds * kNsPerSecond;
    phase_ = triggered && has_waited ? Phase::measuring : Phase::waiting;
  }
}

void Experiment::add_times(uint64_t frame, std::span<const Busy> times) {
  if (frame < first_frame_) return;
  Frame& found = frames_[frame - first_frame_];
  found.busy.insert(found.busy.end(), times.begin(), times.end());
  found.is_spoilt |= times.empty();
  --found.awaited;
  take_finished_frames();
}

void Experiment::take_finished_frames() {
  for (; frames_.size() > 1 && frames_.front().awaited == 0; frames_.pop_front(), ++first_frame_) {
    take_frame(frames_.front());
  }
}

// Work that overlaps, on one queue or on several, counts once.
uint64_t Experiment::busy_ns(std::vector<Busy>& times) {
  std::sort(times.begin(), times.end(), [](const Busy& a, const Busy& b) { return a.begin < b.begin; });
  uint64_t total = 0;
  for (const Busy& busy : times) {
    if (busy.end <= busy_until_) continue;
    total += busy.end - std::max(busy.begin, busy_until_);
    busy_until_ = busy.end;
  }
  return total;
}

void Experiment::take_frame(Frame& frame) {
  const uint64_t gpu_ns = busy_ns(frame.busy);
  if (frame.calls == 0) return;
  ++(frame.turn ? new_frames_ : repeated_frames_);
  if (!frame.turn) return note_repeated_frame(false);

  const Turn turn = *frame.turn;
  if (settling_block_ != turn.block) frames_seen_ = 0;
  settling_block_ = turn.block;
  const uint32_t settling = plan_.whole_run ? 0 : std::min(kMostSettlingFrames, plan_.settings.block_frames / 4);
  if (frames_seen_++ < settling || frame.is_spoilt) return;

  if (turn.block != open_block_.index || open_block_.gpu_ns.size() >= plan_.settings.block_frames) write_block();
  open_block_.index = turn.block;
  open_block_.side = turn.side;
  open_block_.draws += frame.calls;
  open_block_.differing_draws += frame.differing_calls + frame.repeated_differing_calls[static_cast<size_t>(turn.side)];
  open_block_.gpu_ns.push_back(gpu_ns);
  open_block_.frame_ns.push_back(frame.frame_ns);
}

void Experiment::note_repeated_frame(bool is_last) {
  const bool tells = is_last ? repeated_frames_ > 0 : repeated_frames_ == kRepeatsThatTell;
  const bool is_known = !results_.events.empty() && results_.events.back().event == Event::never_records;
  if (tells && !is_known && new_frames_ <= kMostSwapchainImages) write_event(Event::never_records);
}

void Experiment::write_block() {
  if (open_block_.gpu_ns.empty()) return;
  // It was only a menu that stood still.
  if (results_.events.back().event == Event::never_records && new_frames_ > kRepeatsThatTell)
    write_event(Event::started);
  open_block_.run = plan_.run;
  open_block_.experiment = plan_.experiment;
  open_block_.unit = unit_;
  open_block_.whole_run = plan_.whole_run.has_value();
  write_(to_json_line(results_.blocks.emplace_back(std::exchange(open_block_, {}))));
}

void Experiment::write_event(Event event) {
  write_(to_json_line(results_.events.emplace_back(store::EventRecord{plan_.run, plan_.experiment, event})));
}

void Experiment::finish() {
  if (phase_ == Phase::finished) return;
  phase_ = Phase::finished;
  is_over_ = true;
  first_frame_ += frames_.size();
  frames_.assign(1, {});
  if (results_.events.empty()) return;
  write_block();
  note_repeated_frame(true);
  write_event(Event::finished);
}

}  // namespace vkgraft::layer
