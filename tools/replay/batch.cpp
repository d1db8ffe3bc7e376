#include "tools/replay/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <set>

#include "store/files.h"
#include "store/settings.h"
#include "tools/json/json.h"
#include "tools/replay/progress.h"
#include "tools/replay/replayer.h"
#include "tools/replay/worker_process.h"
#include "tools/system/clock.h"
#include "tools/system/error.h"
#include "tools/system/exit_status.h"
#include "tools/system/outputs.h"

namespace vkgraft::tools {
namespace {

constexpr const char* kVerdictNames[] = {"ours",      "driver",       "no_shaders", "same",
                                         "different", "inconclusive", "skipped",    "failed"};
constexpr size_t kReasonsShown = 25;

std::vector<std::string> expand_folders(const std::vector<std::string>& arguments) {
  std::vector<std::string> paths;
  for (const std::string& argument : arguments) {
    const std::vector<std::string> found =
        is_directory(argument) ? find_files(argument, ".foz") : std::vector{argument};
    if (found.empty()) throw Error(argument + ": the folder holds no .foz file");
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::vector<foz::Key> repeated(const std::vector<foz::Key>& pipelines, unsigned times) {
  std::vector<foz::Key> all;
  for (unsigned i = 0; i < times; ++i) all.insert(all.end(), pipelines.begin(), pipelines.end());
  return all;
}

// Reads the archives' indexes. One that cannot be read is reported, and the others still run.
std::deque<WorkerTask> plan(const BatchOptions& options, BatchOutcome& outcome) {
  const std::set<foz::Hash> only(options.only.begin(), options.only.end());
  std::set<foz::Hash> unseen = only;
  size_t position = 0;
  const auto left_out = [&](foz::Key key) {
    unseen.erase(key.hash);
    return (!only.empty() && !only.contains(key.hash)) || position++ % options.shard_count != options.shard;
  };
  std::deque<WorkerTask> tasks;
  for (const std::string& path : expand_folders(options.archives)) {
    try {
      const auto archive = std::make_shared<const foz::Archive>(path);
      if (!archive->damage().empty()) store::warn(path + ": " + archive->damage());
      for (auto& [application, pipelines] : foz::pipelines_by_application(*archive)) {
        std::erase_if(pipelines, left_out);
        if (pipelines.empty()) continue;
        tasks.push_back({archive, application, repeated(pipelines, options.repeats), options.threads});
      }
      ++outcome.archives_read;
    } catch (const Error& error) {
      store::warn(error.what());
      ++outcome.archives_unread;
    }
  }
  if (!unseen.empty()) throw Error("no archive has the pipeline " + foz::to_string(*unseen.begin()));
  return tasks;
}

std::string result_line(const std::string& path, foz::Key key, const Result& result) {
  const Result::Figures& figures = result.figures;
  return fmt::format(R"({{"type":"pipeline","archive":{},"archive_hash":"{:016x}","verdict":"{}","reason":{},)"
                     R"("detail":{},"from_cache":{},"cpu_ns":{},"wall_ns":{},"our_cycles":{},"driver_cycles":{}}})",
                     json_string(path), key.hash, kVerdictNames[static_cast<size_t>(result.verdict)],
                     json_string(result.reason), json_string(result.detail), figures.from_cache, figures.cpu_ns,
                     figures.wall_ns, figures.our_cycles, figures.driver_cycles) +
         '\n';
}

class Batch {
 public:
  Batch(const BatchOptions& options, const WorkerFactory& make_worker, size_t total, BatchOutcome& outcome)
      : make_worker_(make_worker), outcome_(outcome), progress_(total) {
    // A mistyped archive must not cost the last run's results.
    if (options.results.empty() || outcome.archives_read == 0) return;
    if (is_same_file(options.results, store::read_settings().log_path))
      throw Error("--results and --log need a file each");
    results_.reset(std::fopen(options.results.c_str(), "we"));
    if (!results_) throw Error(options.results + ": " + store::last_error());
  }

  // Making a device takes one thread as long as a hundred small pipelines do. So a free thread starts the next task,
  // and only joins one that is under way when none is left to start.
  void run(std::deque<WorkerTask> tasks, unsigned threads, unsigned most_devices) {
    waiting_ = std::move(tasks);
    free_threads_ = threads;
    while (!waiting_.empty() || !running_.empty()) {
      while (free_threads_ > 0 && !waiting_.empty() && running_.size() < most_devices) start_next_task();
      share_free_threads();
      WorkerProcess::wait_for_any(running_);
      for (const auto& worker : running_) collect(*worker);
      std::erase_if(running_, [](const auto& worker) { return worker->exit().has_value(); });
    }
  }

 private:
  void start_next_task() {
    WorkerTask task = std::move(waiting_.front());
    waiting_.pop_front();
    const std::string path = task.archive->path();
    try {
      running_.push_back(std::make_unique<WorkerProcess>(make_worker_, std::move(task)));
      --free_threads_;
    } catch (const Error& error) {
      give_up(path, error.what());
    }
  }

  void share_free_threads() {
    for (; free_threads_ > 0; --free_threads_) {
      const auto neediest = std::ranges::max_element(running_, {}, &WorkerProcess::backlog);
      if (neediest == running_.end() || (*neediest)->backlog() == 0) return;
      (*neediest)->add_thread();
    }
  }

  void collect(WorkerProcess& worker) {
    const WorkerTask& task = worker.task();
    report(task, worker.take_finished());
    if (!worker.exit()) return;
    const WorkerExit& exit = *worker.exit();
    free_threads_ += worker.threads();
    if (!exit.start_error.empty()) return give_up(task.archive->path(), exit.start_error);
    if (exit.untouched.size() == task.pipelines.size()) {
      return give_up(task.archive->path(), "creating the Vulkan device ended in " + exit.crash);
    }
    if (exit.crash.empty()) return report(task, exit.cost);
    go_on_after_crash(task, exit);
  }

  // The pipelines that were under way run again one at a time, to tell which of them it was.
  void go_on_after_crash(const WorkerTask& task, const WorkerExit& exit) {
    const auto run_next = [&](const std::vector<foz::Key>& pipelines, unsigned most_threads) {
      if (!pipelines.empty()) waiting_.push_front({task.archive, task.application, pipelines, most_threads});
    };
    run_next(exit.untouched, task.most_threads);
    const Result crashed{.verdict = Verdict::failed, .detail = "the process ended in " + exit.crash};
    if (exit.interrupted.size() == 1) return report(task, std::vector{FinishedJob{exit.interrupted.front(), crashed}});
    progress_.clear();
    store::warn(task.archive->path() + ": " + crashed.detail);
    ++outcome_.unexplained_crashes;
    run_next(exit.interrupted, 1);
  }

  void give_up(const std::string& path, const std::string& cause) {
    progress_.clear();
    store::warn(path + ": " + cause);
    ++outcome_.archives_unread;
  }

  void report(const WorkerTask& task, std::vector<FinishedJob> jobs) {
    std::string lines;
    for (FinishedJob& job : jobs) {
      announce(task, job.pipeline, job.result);
      if (results_) lines += result_line(task.archive->path(), job.pipeline, job.result);
      outcome_.results.push_back(std::move(job.result));
    }
    write(lines);
  }

  void announce(const WorkerTask& task, foz::Key key, Result& result) {
    const std::string& path = task.archive->path();
    if (result.verdict == Verdict::failed) {
      const std::string invalid = find_invalid_module(*task.archive, key);
      if (result.detail.find(invalid) == std::string::npos) result.detail = invalid + " (" + result.detail + ")";
      progress_.clear();
      store::warn(fmt::format("{}: {}: {}", path, foz::to_string(key), result.detail));
    } else if (result.verdict == Verdict::different) {
      progress_.clear();
      fmt::print("{}: {} differs: {}\n", path, foz::to_string(key), result.detail);
      std::fflush(stdout);
    }
    progress_.advance(file_name(path));
  }

  void report(const WorkerTask& task, const WorkerCost& cost) {
    write(fmt::format(R"({{"type":"device","archive":{},"start_and_stop_cpu_ns":{},"helper_cpu_ns":{},)"
                      R"("jobs_wall_ns":{},"peak_memory_kib":{}}})",
                      json_string(task.archive->path()), cost.start_and_stop_cpu_ns, cost.helper_cpu_ns,
                      cost.jobs_wall_ns, cost.peak_memory_kib) +
          '\n');
  }

  void write(const std::string& lines) {
    if (results_ && !store::write_all(fileno(results_.get()), lines)) {
      throw Error("cannot write the results: " + store::last_error());
    }
  }

  const WorkerFactory& make_worker_;
  BatchOutcome& outcome_;
  ProgressBar progress_;
  std::unique_ptr<FILE, int (*)(FILE*)> results_{nullptr, std::fclose};
  std::deque<WorkerTask> waiting_;
  std::vector<std::unique_ptr<WorkerProcess>> running_;
  unsigned free_threads_ = 0;
};

}  // namespace

size_t BatchOutcome::count(Verdict verdict) const {
  return std::count_if(results.begin(), results.end(), [&](const Result& result) { return result.verdict == verdict; });
}

int BatchOutcome::exit_status() const {
  if (archives_unread > 0) return kTrouble;
  return count(Verdict::failed) + count(Verdict::different) + unexplained_crashes > 0 ? kFailure : kSuccess;
}

BatchOutcome run_batch(const BatchOptions& options, const WorkerFactory& make_worker) {
  const uint64_t start = wall_ns();
  BatchOutcome outcome;
  std::deque<WorkerTask> tasks = plan(options, outcome);
  size_t total = 0;
  for (const WorkerTask& task : tasks) total += task.pipelines.size();
  Batch(options, make_worker, total, outcome).run(std::move(tasks), options.threads, options.most_devices);
  outcome.wall_ns = wall_ns() - start;
  return outcome;
}

void print_verdict(const BatchOutcome& outcome, Verdict verdict, const char* label, size_t percent_of) {
  const size_t count = outcome.count(verdict);
  if (count == 0 && percent_of == 0) return;
  const std::string share = percent_of == 0 ? "" : fmt::format(" ({:.1f}%)", 100.0 * count / percent_of);
  fmt::print("{:>7}  {}{}\n", count, label, share);

  std::map<std::string_view, size_t> counts;
  for (const Result& result : outcome.results) {
    if (result.verdict == verdict && !result.reason.empty()) ++counts[result.reason];
  }
  std::vector<std::pair<std::string_view, size_t>> reasons(counts.begin(), counts.end());
  std::stable_sort(reasons.begin(), reasons.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  for (size_t i = 0; i < reasons.size() && i < kReasonsShown; ++i) {
    fmt::print("{:>13}  {}\n", reasons[i].second, reasons[i].first);
  }
  if (reasons.size() > kReasonsShown) {
    fmt::print("{:>13}  and {} rarer reasons; --results lists them all\n", "", reasons.size() - kReasonsShown);
  }
}

}  // namespace vkgraft::tools
