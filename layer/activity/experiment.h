#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "layer/activity/recording.h"
#include "store/settings.h"

namespace vkgraft::layer {

// A stretch in which the GPU was busy, in nanoseconds of its own clock.
struct Busy {
  uint64_t begin;
  uint64_t end;
};

// The course of an A/B test on one device: whose turn it is, which frames count, and their records.
// It makes no Vulkan call. Only turn() may be called from several threads at once.
class Experiment {
 public:
  struct Plan {
    store::AbSettings settings;
    uint64_t run = 0;
    uint64_t experiment = 0;
    uint64_t seed = 0;
    std::optional<uint64_t> whole_run;  // Its number among the whole runs.
  };

  enum class Phase : uint8_t { waiting, measuring, ending, finished };

  // `write` gets each line of the log.
  Experiment(Plan plan, std::function<void(const std::string&)> write, uint64_t now_ns);

  // For a command buffer that begins now.
  Turn turn() const;
  Phase phase() const { return phase_; }
  const store::Activity& results() const { return results_; }
  store::Unit unit() const { return unit_; }

  // From now on frames end when the program presents, and no longer with each submission.
  void begin_presenting(uint64_t now_ns);

  // These are about the frame that is under way. expect_times() gives its number, for add_times().
  void add_work(const Recording& recording);
  bool has_work() const { return frames_.back().calls > 0; }
  uint64_t expect_times();
  void spoil_frame() { frames_.back().is_spoilt = true; }
  void end_frame(uint64_t now_ns);

  // Without times, the frame is left out.
  void add_times(uint64_t frame, std::span<const Busy> times);

  // Whether the duration is over, and all of its frames are in.
  bool is_due() const { return phase_ == Phase::ending && frames_.size() == 1; }
  void finish();

 private:
  struct Frame {
    std::optional<Turn> turn;  // Of the command buffers that were recorded for it.
    bool is_spoilt = false;
    uint64_t calls = 0;
    uint64_t differing_calls = 0;
    uint64_t repeated_differing_calls[2] = {};  // By side.
    uint64_t frame_ns = 0;
    uint32_t awaited = 0;
    std::vector<Busy> busy;
  };

  void update_phase(uint64_t now_ns);
  void take_finished_frames();
  void take_frame(Frame& frame);
  uint64_t busy_ns(std::vector<Busy>& times);
  void note_repeated_frame(bool is_last);
  void write_block();
  void write_event(store::Event event);

  const Plan plan_;
  const std::function<void(const std::string&)> write_;
  std::atomic<uint64_t> block_ = 0;
  std::atomic<bool> is_over_ = false;
  Phase phase_ = Phase::waiting;
  store::Unit unit_ = store::Unit::submission;

  uint64_t frames_in_block_ = 0;
  uint64_t frame_began_ns_;
  uint64_t delay_began_ns_;
  uint64_t measured_ns_ = 0;

  std::deque<Frame> frames_{1};  // The last is under way, and the others wait for their times.
  uint64_t first_frame_ = 0;
  uint64_t busy_until_ = 0;

  store::BlockRecord open_block_;
  std::optional<uint64_t> settling_block_;
  uint64_t frames_seen_ = 0;  // Of that block.
  uint64_t new_frames_ = 0;
  uint64_t repeated_frames_ = 0;
  store::Activity results_;
};

}  // namespace vkgraft::layer
