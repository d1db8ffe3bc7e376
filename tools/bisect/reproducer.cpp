#include "tools/bisect/reproducer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/files.h"
#include "store/hash.h"
#include "tools/reflect/specialise.h"
#include "tools/system/child.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/outputs.h"
#include "tools/system/text.h"

namespace vkgraft::tools::bisect {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kScriptStart = "#!/bin/sh\n# Compiles what vkgraft bisect found. README.txt says more.\n";
constexpr const char* kReadmeEnd = R"(
HASH.STAGE.spv  The shaders, with the program's specialisation constants as their defaults.
HASH.STAGE.s    The code that the program ran.
reproduce.sh    Runs vkgraft compile into HASH.bad.txt and, with the switches off, into HASH.good.txt.
)";

// Copies a pipeline's dumps, and returns the names of its modules. They get the program's specialisation as defaults.
Words copy_dumps(uint64_t hash, const std::string& folder) {
  Words modules;
  for (const store::FolderEntry& file : store::list_folder(dump_folder(), "")) {
    if (!file.name.starts_with(store::to_hex(hash)) || file.name.ends_with(".spec")) continue;
    const std::string path = dump_folder() + "/" + file.name;
    std::string bytes = read_file(path);
    if (file.name.ends_with(".spv")) {
      bytes = specialise(bytes, store::read_file(path.substr(0, path.rfind('.')) + ".spec").value_or(""));
      modules.push_back(file.name);
    }
    write_file(folder + "/" + file.name, bytes);
  }
  return modules;
}

// What follows "vkgraft compile".
Words compile_words(const Session& session, const Words& switches_off, const Words& modules) {
  Words words;
  if (!session.gpu.empty()) words = {"--gpu", session.gpu};
  if (!session.gpu.empty() && !session.mesa.empty()) words.insert(words.end(), {"--mesa", session.mesa});
  if (!session.compiler.empty()) words.insert(words.end(), {"--compiler", session.compiler});
  std::string options = session.options;
  if (!switches_off.empty()) options += (options.empty() ? "" : ",") + options_for(switches_off);
  if (!options.empty()) words.insert(words.end(), {"--options", options});
  words.insert(words.end(), modules.begin(), modules.end());
  return words;
}

std::string script_line(Words words, const std::string& output) {
  for (std::string& word : words) word = shell_word(word);
  return fmt::format("\"$vkgraft\" compile {} >{}\n", join(words, " "), output);
}

enum class Likeness : uint8_t { same, other_code, not_compiled };

// `compile` takes the layout and state from reflection, so its code need not be the program's.
Likeness check_compile(Words words, uint64_t hash, const std::string& folder) {
  const TempDir scratch;
  words.insert(words.begin(), {own_executable(), "compile", "--dump", scratch.path()});
  const ChildResult result = run_child([&] {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return chdir(folder.c_str()) != 0 || dup2(nowhere, STDOUT_FILENO) < 0 ? 1 : execute(words);
  });
  if (result.status != 0) return Likeness::not_compiled;
  for (const store::FolderEntry& file : store::list_folder(scratch.path(), ".bin")) {
    const std::string programs =
        fmt::format("{}/{}{}", folder, store::to_hex(hash), file.name.substr(file.name.find('.')));
    if (store::read_file(programs) != read_file(scratch.file(file.name))) return Likeness::other_code;
  }
  return Likeness::same;
}

const char* in_words(Likeness likeness) {
  if (likeness == Likeness::same) return "gives the very code that the program ran";
  if (likeness == Likeness::not_compiled) return "fails outside the program, whose layout and state it lacks";
  return "gives other code than the program ran, since the layout and state come from reflection";
}

}  // namespace

void check_reproducer_folder(const std::string& folder) {
  if (const std::string cause = why_unwritable(folder); !cause.empty()) throw Error("--out: " + cause);
  const std::string script = folder + "/reproduce.sh";
  const std::string readme = folder + "/README.txt";
  const auto refuse = [](const std::string& path) { return Error("--out: " + path + " would be overwritten"); };
  if (exists(script) && !read_file(script).starts_with(kScriptStart)) throw refuse(script);
  if (exists(readme) && !read_file(readme).ends_with(kReadmeEnd)) throw refuse(readme);
}

std::string write_reproducer(const Session& session, const Finding& finding, const std::string& summary) {
  const std::string folder =
      session.out.empty() ? "vkgraft-bisect-" + store::to_hex(finding.pipelines.back()) : session.out;
  make_directories(folder);
  std::string script = fmt::format("{}set -e\nvkgraft=$(command -v {} || echo vkgraft)\ncd \"$(dirname \"$0\")\"\n",
                                   kScriptStart, shell_word(own_executable()));
  std::string notes;
  for (const uint64_t hash : finding.pipelines) {
    const std::string name = store::to_hex(hash);
    const Words modules = copy_dumps(hash, folder);
    if (modules.empty()) {
      notes +=
          fmt::format("The launches left no dump of {}. Launch once with VKGRAFT_DUMP=DIR to get its shaders.\n", name);
      continue;
    }
    const Words faulty = compile_words(session, {}, modules);
    script += script_line(faulty, name + ".bad.txt") + fmt::format("cat {}.bad.txt\n", name);
    if (!finding.switches.empty())
      script += script_line(compile_words(session, finding.switches, modules), name + ".good.txt");
    notes += fmt::format("For {}, vkgraft compile {}.\n", name, in_words(check_compile(faulty, hash, folder)));
  }
  write_file(folder + "/reproduce.sh", script);
  chmod((folder + "/reproduce.sh").c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
  write_file(folder + "/README.txt", summary + "\n" + notes + kReadmeEnd);
  return fmt::format("{}/reproduce.sh compiles the shaders.\n{}", folder, notes);
}

}  // namespace vkgraft::tools::bisect
