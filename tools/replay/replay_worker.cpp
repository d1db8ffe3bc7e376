#include "tools/replay/replay_worker.h"

#include <algorithm>

#include "tools/replay/replayer.h"

namespace vkgraft::tools {
namespace {

bool has_shaders(const Object& object) {
  return object.key.tag == foz::Tag::shader_module ||
         std::any_of(object.parts.begin(), object.parts.end(), [](const auto& part) { return has_shaders(*part); });
}

class ReplayWorker : public Worker {
 public:
  ReplayWorker(const foz::Archive& archive, const foz::Application& application)
      : instance_(application), device_(instance_, application), replayer_(archive, device_) {}

  Result process(foz::Key key, unsigned /*thread*/) override {
    const std::shared_ptr<const Object> pipeline = replayer_.pipeline(key);
    Result result{.verdict = Verdict::driver, .figures = {.cpu_ns = pipeline->cpu_ns, .wall_ns = pipeline->wall_ns}};
    if (!has_shaders(*pipeline)) {
      result.verdict = Verdict::no_shaders;
    } else if (const auto& logged = pipeline->logged) {
      if (logged->compiler == store::Compiler::vkgraft) result.verdict = Verdict::ours;
      result.reason = logged->fallback;
      result.figures.from_cache = logged->source == store::Source::cache;
    } else {
      result.reason = "the layer is not loaded";
    }
    return result;
  }

 private:
  Instance instance_;
  Device device_;
  Replayer replayer_;
};

}  // namespace

std::unique_ptr<Worker> make_replay_worker(const foz::Archive& archive, foz::Hash application,
                                           unsigned /*most_threads*/) {
  return std::make_unique<ReplayWorker>(archive, foz::read_application(archive, application));
}

}  // namespace vkgraft::tools
