#include "layer/activity/activity.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "layer/describe/request.h"
#include "layer/device.h"
#include "layer/status_file.h"
#include "store/ab_result.h"
#include "store/attempt.h"
#include "store/files.h"

namespace vkgraft::layer {
namespace {

using Phase = Experiment::Phase;

constexpr uint64_t kSecond = 1'000'000'000;
// Counts are written often at first, for short runs, and later seldom, for small logs.
constexpr uint64_t kLongestWriteInterval = 16 * kSecond;

uint64_t now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

double ns_per_tick(const Device& device) {
  VkPhysicalDeviceProperties properties;
  device.instance->next.GetPhysicalDeviceProperties(device.physical_device, &properties);
  return properties.limits.timestampPeriod;
}

std::vector<VkQueueFamilyProperties> queue_families(const Device& device) {
  uint32_t count = 0;
  device.instance->next.GetPhysicalDeviceQueueFamilyProperties(device.physical_device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  device.instance->next.GetPhysicalDeviceQueueFamilyProperties(device.physical_device, &count, families.data());
  return families;
}

// `vkgraft ab` says these things itself.
bool is_watched() { return std::getenv(store::kAbWatchedVariable) != nullptr; }

}  // namespace

Activity::Activity(const Device& device, PFN_vkSetDeviceLoaderData set_loader_data, store::RunRecord run)
    : next{device.next.find, device.handle},
      device_(device),
      run_(std::move(run)),
      counts_(device.session().settings().counts_use || device.session().settings().ab.times_pipelines),
      next_write_ns_(now_ns() + kSecond),
      write_interval_ns_(kSecond),
      families_(queue_families(device)),
      timer_(device.handle, next, set_loader_data, ns_per_tick(device)) {
  pipelines_.attach(pipeline_entries_);
  if (device.sides.size() == 2 && set_loader_data) start_experiment();
  // The thread that exits may be inside one of this object's calls, by way of a signal handler.
  at_exit_.emplace([this] {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    collect(0);
    conclude();
  });
}

Activity::~Activity() {
  at_exit_.reset();
  // The program's own work has ended, and the layer's fences follow it at once.
  store::attempt([&] {
    collect(kSecond);
    conclude();
  });
}

void Activity::start_experiment() {
  Session& session = device_.session();
  const store::AbSettings& settings = session.settings().ab;
  const AbPlan& shared = session.ab_plan();
  Experiment::Plan plan{settings, run_.id, shared.experiment,
                        settings.seed.value_or(shared.whole_run ? shared.experiment : run_.id)};
  if (shared.whole_run) plan.whole_run = shared.earlier_whole_runs;
  experiment_.emplace(
      std::move(plan), [&log = session.log()](const std::string& line) { log.write(line); }, now_ns());
  times_calls_ = settings.times_pipelines;
  show_progress();
}

void Activity::add_pipeline(VkPipeline handle, const Request& request, VkPipeline twin, bool differs) {
  Usage* usage = nullptr;
  if (counts_ && !(request.flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR)) {
    const std::lock_guard lock(mutex_);
    usage = &usages_[request.hash];
    usage->record.run = run_.id;
    usage->record.hash = request.hash;
    std::string names;
    for (const Stage& stage : request.contents.stages) {
      const auto name = module_names_.find(stage.digest);
      if (name != module_names_.end()) names.append(names.empty() ? "" : " + ").append(name->second);
    }
    if (!usage->has_own_name) usage->record.name = std::move(names);
  }
  pipelines_.insert(handle, {twin, differs, usage});
}

VkPipeline Activity::twin_of(VkPipeline handle) {
  const WatchedPipeline* pipeline = pipelines_.find(handle);
  return pipeline ? pipeline->twin : VK_NULL_HANDLE;
}

VkPipeline Activity::remove_pipeline(VkPipeline handle) {
  VkPipeline twin = twin_of(handle);
  pipelines_.erase(handle);
  return twin;
}

void Activity::name_pipeline(VkPipeline handle, const char* name) {
  const WatchedPipeline* pipeline = pipelines_.find(handle);
  if (!pipeline || !pipeline->usage || !name || !*name) return;
  const std::lock_guard lock(mutex_);
  touch(*pipeline->usage).name = name;
  pipeline->usage->has_own_name = true;
}

void Activity::name_module(const store::Digest& digest, const char* name) {
  const std::lock_guard lock(mutex_);
  if (counts_ && name && *name) module_names_[digest] = name;
}

void Activity::add_queue(VkQueue queue, uint32_t family) {
  if (family >= families_.size() || families_[family].timestampValidBits == 0) return;
  const std::lock_guard lock(mutex_);
  if (families_[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) queues_[queue] = family;
}

store::UseRecord& Activity::touch(Usage& usage) {
  if (!usage.is_listed) unwritten_.push_back(&usage);
  usage.is_listed = true;
  return usage.record;
}

void Activity::add_recording(const std::shared_ptr<Recording>& recording,
                             std::vector<std::shared_ptr<Recording>>& timed) {
  for (const Recording::Use& use : recording->uses) {
    store::UseRecord& record = touch(*use.usage);
    ++record.binds;
    (use.is_graphics ? record.draws : record.dispatches) += use.calls;
  }
  if (experiment_) experiment_->add_work(*recording);
  ++recording->submissions;
  if (!recording->timed.empty()) timed.push_back(recording);
  for (const auto& secondary : recording->secondaries) add_recording(secondary, timed);
}

void Activity::prepare_batch(Batch& batch, bool measured, Submission& submission) {
  std::vector<std::shared_ptr<Recording>> timed;
  for (const auto& recording : batch.recordings) add_recording(recording, timed);
  if (!timed.empty()) batch.reset = timer_.add_reset(submission, timed);
  if (!measured || batch.recordings.empty()) return;
  if (batch.is_closed) return experiment_->spoil_frame();  // NOLINT(bugprone-unchecked-optional-access)
  const Stamps& stamps = timer_.add_stamps(submission);
  batch.before = stamps.before;
  batch.after = stamps.after;
}

Submission Activity::begin_submission(VkQueue queue, std::span<Batch> batches) {
  const std::lock_guard lock(mutex_);
  keep_up();
  const auto family = queues_.find(queue);
  if (family == queues_.end()) return {};
  Submission submission{.family = family->second};
  const bool measured = experiment_ && experiment_->phase() == Phase::measuring;
  for (Batch& batch : batches) prepare_batch(batch, measured, submission);
  if (!submission.stamps.empty() || !submission.resets.empty()) timer_.add_fence(submission);
  if (experiment_ && !submission.stamps.empty()) submission.frame = experiment_->expect_times();
  if (experiment_ && experiment_->unit() == store::Unit::submission && experiment_->has_work()) {
    experiment_->end_frame(now_ns());
  }
  return submission;
}

// After a failure nothing says when the layer's objects are free again, so they are not reused.
void Activity::end_submission(Submission submission, bool succeeded) {
  if (!submission.fence) return;
  const std::lock_guard lock(mutex_);
  if (succeeded) {
    in_flight_.push_back(std::move(submission));
  } else if (experiment_ && submission.frame) {
    experiment_->add_times(*submission.frame, {});
  }
}

void Activity::note_swapchain() {
  const std::lock_guard lock(mutex_);
  if (!experiment_) return;
  experiment_->begin_presenting(now_ns());
  times_calls_ = device_.session().settings().ab.times_pipelines && experiment_->phase() != Phase::finished;
}

void Activity::note_present() {
  const uint64_t now = now_ns();
  const std::lock_guard lock(mutex_);
  if (experiment_) experiment_->end_frame(now);
  keep_up();
}

void Activity::collect(uint64_t patience_ns) {
  for (; experiment_ && !in_flight_.empty() && timer_.is_done(in_flight_.front(), patience_ns);
       in_flight_.pop_front()) {
    Submission& submission = in_flight_.front();
    if (submission.frame) {
      experiment_->add_times(*submission.frame, timer_.read_stamps(submission));
      for (const auto& [recording, submissions] : submission.timed) {
        if (recording->submissions != submissions) continue;
        timer_.read_calls(*recording, [&, on_a = recording->turn.side == store::AbSide::a](Usage& usage, uint64_t ns) {
          store::UseRecord& record = touch(usage);
          ++(on_a ? record.timed_a : record.timed_b);
          (on_a ? record.gpu_ns_a : record.gpu_ns_b) += ns;
        });
      }
    }
    timer_.recycle(submission);
  }
}

void Activity::keep_up() {
  collect(0);
  if (!unwritten_.empty() && now_ns() >= next_write_ns_) {
    write_uses();
    write_interval_ns_ = std::min(2 * write_interval_ns_, kLongestWriteInterval);
    next_write_ns_ = now_ns() + write_interval_ns_;
  }
  if (experiment_ && experiment_->is_due()) conclude();
  show_progress();
}

void Activity::write_uses() {
  for (Usage* usage : std::exchange(unwritten_, {})) {
    store::UseRecord& record = usage->record;
    device_.session().log().write(to_json_line(record));
    if (record.timed_a + record.timed_b > 0) timed_uses_.push_back(record);
    record = {record.run, record.hash, std::move(record.name)};
    usage->is_listed = false;
  }
  timed_uses_ = total_uses(timed_uses_);
}

void Activity::show_progress() {
  if (!experiment_) return;
  const std::vector<store::EventRecord>& events = experiment_->results().events;
  const auto repeats = [](const store::EventRecord& record) { return record.event == store::Event::never_records; };
  Session& session = device_.session();
  if (!told_of_repeats_ && std::any_of(events.begin(), events.end(), repeats)) {
    told_of_repeats_ = true;
    if (session.settings().log == store::LogChoice::per_run) {
      // The next run looks for this name, and appends to the same file.
      const std::string shared =
          store::experiment_log_path(session.settings().log_folder, session.program(), session.ab_plan().experiment);
      if (link(session.log().path().c_str(), shared.c_str()) != 0 && errno != EEXIST) {
        store::warn("cannot make " + shared + ": " + store::last_error());
      }
    }
    if (!is_watched()) {
      store::warn(
          "this program does not record its command buffers again, so they cannot change sides. "
          "Start it at least six times more: each run will keep one side");
    }
  }
  if (!device_.status) return;
  constexpr const char* kPhaseNames[] = {"waiting", "measuring", "measuring", "finished"};
  std::string progress = kPhaseNames[static_cast<size_t>(experiment_->phase())];
  if (experiment_->phase() == Phase::measuring) progress += turn().side == store::AbSide::a ? " side A" : " side B";
  if (progress != shown_progress_) device_.status->set_ab(shown_progress_ = std::move(progress));
}

void Activity::conclude() {
  write_uses();
  if (!experiment_ || experiment_->phase() == Phase::finished) return;
  experiment_->finish();
  times_calls_ = false;
  show_progress();
  store::Activity results = experiment_->results();
  if (is_watched() || results.events.empty() || told_of_repeats_) return;
  const std::string& log = device_.session().log().path();
  const std::string hint = log.empty() ? "" : "`vkgraft report " + log + "` shows ";
  if (device_.session().ab_plan().whole_run) {
    const char* side = turn().side == store::AbSide::a ? "A" : "B";
    return store::warn(std::string("this run measured side ") + side +
                       (log.empty() ? "" : ". " + hint + "the result so far"));
  }
  results.uses = timed_uses_;
  if (const std::optional<store::AbResult> result = analyse_ab(results)) {
    store::warn("the A/B test has finished\n" + describe_ab(*result, {&run_, 1}) +
                (log.empty() ? "" : hint + "this again"));
  }
}

}  // namespace vkgraft::layer
