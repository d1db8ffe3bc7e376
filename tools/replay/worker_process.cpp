#include "tools/replay/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstring>
#include <thread>

#include "store/files.h"
#include "tools/system/clock.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

constexpr int kPipeBytes = 1 << 20;  // For the messages of a nap.

enum class Event : uint8_t { start_error, begun, finished, stopped };

// From the child to its parent.
struct Message {
  Event event;
  size_t job;
  Verdict verdict;
  Result::Figures figures;
  WorkerCost cost;
  char reason[256];
  char detail[1536];
};
static_assert(sizeof(Message) <= PIPE_BUF, "a larger write could mix with another thread's");

void send(int pipe, const Message& message) {
  if (!store::write_all(pipe, {reinterpret_cast<const char*>(&message), sizeof message})) _exit(EXIT_FAILURE);
}

void send(int pipe, Event event, size_t job, const Result& result) {
  Message message{.event = event, .job = job, .verdict = result.verdict, .figures = result.figures};
  result.reason.copy(message.reason, sizeof message.reason - 1);
  result.detail.copy(message.detail, sizeof message.detail - 1);
  send(pipe, message);
}

Result process(Worker& worker, foz::Key pipeline, unsigned thread) {
  try {
    return worker.process(pipeline, thread);
  } catch (const Unavailable& error) {
    return {.verdict = Verdict::skipped, .reason = error.what()};
  } catch (const std::exception& error) {
    return {.verdict = Verdict::failed, .detail = error.what()};
  }
}

void work(const WorkerTask& task, int pipe) {
  const uint64_t process_start = process_cpu_ns();
  const uint64_t thread_start = thread_cpu_ns();
  std::unique_ptr<Worker> worker;
  try {
    worker = task.make_worker(task.archive, task.application, task.threads);
  } catch (const std::exception& error) {
    return send(pipe, Event::start_error, 0, {.detail = error.what()});
  }

  std::atomic<size_t> next = 0;
  std::atomic<uint64_t> jobs_cpu = 0;
  const auto take_jobs = [&](unsigned thread) {
    for (size_t job = next++; job < task.pipelines.size(); job = next++) {
      send(pipe, {.event = Event::begun, .job = job});
      send(pipe, Event::finished, job, process(*worker, task.pipelines[job], thread));
    }
    jobs_cpu += thread_cpu_ns();
  };
  WorkerCost cost;
  const uint64_t jobs_start = wall_ns();
  std::vector<std::thread> threads(task.threads);
  for (unsigned i = 0; i < task.threads; ++i) threads[i] = std::thread(take_jobs, i);
  for (std::thread& thread : threads) thread.join();
  cost.jobs_wall_ns = wall_ns() - jobs_start;

  worker.reset();
  cost.start_and_stop_cpu_ns = thread_cpu_ns() - thread_start;
  const uint64_t own = cost.start_and_stop_cpu_ns + jobs_cpu;
  cost.helper_cpu_ns = std::max(process_cpu_ns() - process_start, own) - own;
  send(pipe, {.event = Event::stopped, .cost = cost});
}

// A reader that waits in the pipe is woken by every message, and takes the core of a worker for it. So it naps instead.
bool receive(int pipe, Message& message) {
  constexpr useconds_t kNap = 4000;
  if (pollfd waiting{.fd = pipe, .events = POLLIN}; poll(&waiting, 1, 0) == 0) usleep(kNap);
  return read(pipe, &message, sizeof message) == sizeof message;
}

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

WorkerExit run_worker_process(const WorkerTask& task, const std::function<void(foz::Key, Result)>& on_result) {
  int ends[2];
  std::fflush(nullptr);
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process: " + store::last_error());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    work(task, ends[1]);
    std::exit(EXIT_SUCCESS);
  }
  close(ends[1]);
  fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);

  WorkerExit exit;
  std::vector<Event> states(task.pipelines.size(), Event::stopped);
  bool stopped = false;
  for (Message message{}; receive(ends[0], message);) {
    if (message.event == Event::start_error) {
      exit.start_error = message.detail;
    } else if (message.event == Event::stopped) {
      exit.cost = message.cost;
      stopped = true;
    } else if ((states.at(message.job) = message.event) == Event::finished) {
      on_result(task.pipelines[message.job], {message.verdict, message.reason, message.detail, message.figures});
    }
  }
  close(ends[0]);

  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  exit.crash = describe_end(status);
  if (exit.crash.empty() && !stopped) exit.crash = "an early exit";
  exit.cost.peak_memory_kib = usage.ru_maxrss;
  for (size_t job = 0; job < states.size(); ++job) {
    if (states[job] == Event::begun) exit.interrupted.push_back(task.pipelines[job]);
    if (states[job] == Event::stopped) exit.untouched.push_back(task.pipelines[job]);
  }
  return exit;
}

}  // namespace vkgraft::tools
