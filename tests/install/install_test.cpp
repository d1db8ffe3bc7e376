// Each way of installing vkgraft, as a user with a home folder of their own would go through it.
#include <gtest/gtest.h>

#include <cstdlib>

#include "store/log_reader.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tools/system/text.h"

namespace vkgraft::test {
namespace {

using Strings = std::vector<std::string>;

class InstallTest : public testing::Test {
 protected:
  ProcessResult run(const Strings& command, Strings variables = {}) const {
    variables.insert(variables.begin(), {"HOME=" + home_.path(), "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_HOME",
                                         "XDG_CONFIG_DIRS", "XDG_STATE_HOME", "XDG_CACHE_HOME", "SUDO_USER"});
    ProcessResult result = run_process(command, {variables});
    EXPECT_EQ(result.status, 0) << command[0] << ": " << result.out << result.err;
    return result;
  }

  void install(const std::string& prefix) const { run({"cmake", "--install", build_dir(), "--prefix", prefix}); }

  std::string package(const char* generator, std::string_view ending) const {
    run({"cpack", "--config", build_dir() + "/CPackConfig.cmake", "-G", generator, "-B", home_.file("packages")});
    return find_files(home_.file("packages"), ending).back();
  }

  // The tool supplies only the simulated GPU here, and the variable alone must bring the layer in.
  void expect_layer_by_variable(const std::string& prefix, Strings variables = {}) const {
    variables.emplace_back("LD_DEBUG=libs");
    const ProcessResult result =
        run({prefix + "/bin/vkgraft", "run", "--no-layer", "--gpu", "navi21", "--", "env", "-u", "VKGRAFT_DISABLE",
             "VKGRAFT=1", prefix + "/libexec/vkgraft/sample_prefix_sum"},
            variables);
    expect_only_installed_files(result);
    const Strings logs = find_files(home_.file(".local/state"), ".jsonl");
    ASSERT_EQ(logs.size(), 1);
    EXPECT_EQ(store::read_log(logs[0]).pipelines.at(0).compiler, store::Compiler::vkgraft);
  }

  void expect_main_job(const std::string& prefix) const {
    const std::string tool = prefix + "/bin/vkgraft";
    const std::string log = home_.file("run.jsonl");
    expect_only_installed_files(
        run({tool, "run", "--gpu", "navi21", "--log", log, "--", prefix + "/libexec/vkgraft/sample_prefix_sum"},
            {"LD_DEBUG=libs"}));
    EXPECT_EQ(store::read_log(log).pipelines.at(0).compiler, store::Compiler::vkgraft);
    EXPECT_EQ(run({tool, "report", log}).out, run({build_dir() + "/bin/vkgraft", "report", log}).out);
  }

  // The system's libraries that a folder's programs link against, but for those under lib/vkgraft.
  Strings needed_from_system(const std::string& prefix) const {
    const char* script = R"(cd "$0" && readelf --dynamic bin/* lib/*.so libexec/vkgraft/* |
        sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u | while read -r name; do
          [ -e "lib/vkgraft/$name" ] || echo "$name"
        done)";
    const std::string names = run({"sh", "-ec", script, prefix}).out;
    const std::vector<std::string_view> lines = tools::split(names, '\n');
    return {lines.begin(), lines.end()};
  }

  // So the checkout may be gone.
  static void expect_only_installed_files(const ProcessResult& traced) {
    EXPECT_NE(traced.err.find("libvulkan_radeon"), std::string::npos);
    for (const std::string& folder : {source_dir(), build_dir()}) {
      EXPECT_EQ(traced.err.find(folder + "/"), std::string::npos) << "a library came from " << folder;
    }
  }

  // The program and its driver use no C library of their own, so they need no 32-bit toolchain.
  void expect_32_bit_program_undisturbed() const {
    const std::string libc = VKGRAFT_DEPS_DIR "/i386/lib/i386-linux-gnu";
    const std::string loader = VKGRAFT_DEPS_DIR "/i386/usr/lib/i386-linux-gnu";
    const std::string sources = source_dir() + "/tests/install/program32";
    run({"cc", "-m32", "-fPIC", "-nostdlib", "-shared", "-o", home_.file("driver.so"), sources + "/driver.c"});
    run({"cc", "-m32", "-fPIC", "-nostdlib", "-pie", "-o", home_.file("program"), sources + "/program.c",
         loader + "/libvulkan.so.1", "-Wl,--allow-shlib-undefined,-rpath-link," + libc});
    const std::string driver = home_.write(
        "driver.json",
        R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.0.0", "library_path": "./driver.so"}})");
    const auto start = [&](const char* debug) {
      return run({libc + "/ld-linux.so.2", "--library-path", libc + ":" + loader, home_.file("program")},
                 {"VKGRAFT=1", "VK_DRIVER_FILES=" + driver, "NODEVICE_SELECT=1", debug});
    };
    EXPECT_NE(start("VK_LOADER_DEBUG=all").err.find("vkgraft.json"), std::string::npos);
    const ProcessResult quiet = start("VK_LOADER_DEBUG=error");
    EXPECT_EQ(quiet.out + quiet.err, "");
  }

  TempDir home_;
};

TEST_F(InstallTest, IntoAnyPrefix) {
  const std::string prefix = home_.file("my tools");
  install(prefix);
  expect_layer_by_variable(prefix);
  expect_main_job(prefix);
  run({prefix + "/bin/vkgraft", "doctor", "--self-test", "--gpu", "navi31", "--mesa", "26.1"});
  for (const char* file : {"man/man1/vkgraft.1", "bash-completion/completions/vkgraft", "zsh/site-functions/_vkgraft",
                           "fish/vendor_completions.d/vkgraft.fish", "doc/vkgraft/LICENSE"}) {
    EXPECT_TRUE(exists(prefix + "/share/" + file)) << file;
  }

  // Another build's tool keeps to its own layer.
  const std::string traced = run({build_dir() + "/bin/vkgraft", "run", "--gpu", "navi21", "--log", "off", "--",
                                  build_dir() + "/bin/sample_prefix_sum"},
                                 {"LD_DEBUG=libs"})
                                 .err;
  EXPECT_NE(traced.find(build_dir() + "/lib/libvkgraft_compiler.so"), std::string::npos);
  EXPECT_EQ(traced.find(prefix + "/lib/libvkgraft_compiler.so"), std::string::npos);
}

// Where the loader looks by itself, the manifest must stay a file: a link would replace it.
TEST_F(InstallTest, IntoTheHomeFolder) {
  const std::string prefix = home_.file(".local");
  install(prefix);
  EXPECT_EQ(run({"find", prefix + "/share", "-type", "l"}).out, "");
  expect_layer_by_variable(prefix);
  expect_main_job(prefix);
}

// Steam's container has another /usr, so the data folders hold nothing.
TEST_F(InstallTest, FromTheTarballIntoTheHomeFolder) {
  const std::string prefix = home_.file(".local");
  tools::make_directories(prefix);
  run({"tar", "-C", prefix, "-xf", package("TGZ", ".tar.gz")});
  EXPECT_FALSE(run({"find", prefix + "/share/vulkan", "-type", "f"}).out.empty());
  expect_layer_by_variable(prefix, {"XDG_DATA_DIRS=/none"});
  expect_main_job(prefix);
  EXPECT_NE(run({prefix + "/bin/vkgraft", "doctor", "--gpu", "navi21"}).out.find("VKGRAFT=1 turns the layer on"),
            std::string::npos);
  expect_32_bit_program_undisturbed();
}

TEST_F(InstallTest, FromTheDebianPackage) {
  const std::string deb = package("DEB", ".deb");
  const std::string root = home_.file("root");
  run({"dpkg-deb", "--extract", deb, root});
  EXPECT_EQ(run({"dpkg-deb", "--field", deb, "Package"}).out, "vkgraft\n");
  run({"apt-get", "--simulate", "--no-install-recommends", "install", deb});
  expect_layer_by_variable(root + "/usr", {"XDG_DATA_DIRS=" + root + "/usr/share"});
  expect_main_job(root + "/usr");

  // The build's own packages would hide one that Depends lacks.
  const std::string depends = " " + run({"dpkg-deb", "--field", deb, "Depends"}).out;
  const Strings libraries = needed_from_system(root + "/usr");
  EXPECT_FALSE(libraries.empty());
  for (const std::string& library : libraries) {
    const std::string owner = run({"dpkg-query", "--search", "*/x86_64-linux-gnu/" + library}).out;
    EXPECT_NE(depends.find(" " + owner.substr(0, owner.find(':'))), std::string::npos) << owner;
  }
}

}  // namespace
}  // namespace vkgraft::test
