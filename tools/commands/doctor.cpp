#include <cstdio>
#include <cstdlib>

#include "store/files.h"
#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/doctor/self_test.h"
#include "tools/doctor/system.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

struct DoctorOptions {
  LaunchOptions launch;
  bool self_test = false;
  unsigned timeout_seconds = 60;
};

void judge(const doctor::UsableGpu& gpu, const DoctorOptions& options, doctor::Findings& findings) {
  const std::string state_folder = store::read_settings().log_folder;
  if (!options.self_test) {
    if (!gpu.needs_confirmation) return;
    return findings.fault("release", "no profile was made for this Mesa release, so the layer stays inactive",
                          "The nearest passes the probes. `vkgraft doctor --self-test` tries it, and turns it on.");
  }
  if (!doctor::self_test(gpu, options.timeout_seconds, findings)) {
    if (store::withdraw_confirmation(state_folder, gpu.pairing)) return;
    findings.fault("release", "an earlier confirmation cannot be withdrawn: " + store::last_error(),
                   "Remove " + state_folder + "/confirmed.");
  } else if (gpu.needs_confirmation) {
    if (store::confirm(state_folder, gpu.pairing)) {
      return findings.fine("release", "confirmed: the layer now uses this profile with this driver and GPU");
    }
    findings.fault("release", "the confirmation cannot be saved: " + store::last_error(),
                   "Set XDG_STATE_HOME to a folder that can be written.");
  }
}

int examine(const DoctorOptions& options) {
  if (std::getenv(doctor::kOpenDevicesVariable)) {
    doctor::open_devices();
    return kSuccess;
  }
  if (options.launch.no_layer) throw Error("doctor examines the layer, which --no-layer rules out");
  doctor::Findings findings;
  doctor::check_loader(findings);
  doctor::check_installation(findings);
  if (!findings.has_fault()) doctor::check_settings(options.launch, findings);
  if (!findings.has_fault()) {
    for (const doctor::UsableGpu& gpu : doctor::check_gpus(options.timeout_seconds, findings)) {
      judge(gpu, options, findings);
    }
  }
  doctor::check_folders(findings);
  std::puts(findings.has_fault()         ? "\nvkgraft will not work as it should here."
            : options.launch.simulated() ? "\nvkgraft works on this simulated GPU."
            : options.self_test          ? "\nvkgraft works here."
                                         : "\nvkgraft should work here. --self-test runs its code on the GPU.");
  return findings.has_fault() ? kFailure : kSuccess;
}

}  // namespace

Command doctor_command() {
  static DoctorOptions options;
  Command command{
      .name = "doctor",
      .summary = "Say whether vkgraft will work here, and if not, why and what to do",
      .notes =
          "It checks the loader, the manifest, the driver and its release, the GPU, the probes and the cache. The "
          "exit status is 1 if one fails.\nOn a Mesa release that has no profile, a self-test that passes turns "
          "the nearest profile on. Save your work first: wrong code can hang a real GPU.",
      .examples = {"vkgraft doctor", "vkgraft doctor --self-test --gpu navi31 --mesa 26.1"},
      .run = [] { return examine(options); }};
  command.flag("--self-test", options.self_test, "Also run the samples with both compilers, and compare the results")
      .excludes("--no-execute");
  command.option("--timeout", "SECONDS", number(options.timeout_seconds, 1), "For each process (default: 60)");
  add_launch_options(command, options.launch);
  return command;
}

}  // namespace vkgraft::tools
