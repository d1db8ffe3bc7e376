#include <algorithm>
#include <cstdio>

#include "store/nearest.h"
#include "tools/cli/manual.h"
#include "tools/cli/parse.h"
#include "tools/commands/commands.h"
#include "tools/system/error.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using Words = std::vector<std::string>;

std::vector<Command> all_commands() {
  return {
      run_command(),      //
      ab_command(),       //
      replay_command(),   //
      verify_command(),   //
      compile_command(),  //
      diff_command(),     //
      report_command(),   //
      bisect_command(),   //
      cache_command(),    //
      doctor_command(),   //
  };
}

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string_view> names = {"help", "--help", "--version"};
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw Error("there is no command " + name + store::did_you_mean(name, names) + "\nvkgraft --help lists them.");
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

int print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  return kSuccess;
}

int run(const Command& command, const Words& words) {
  if (std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"), asks_for_help)) {
    return print(help(command));
  }
  try {
    parse_options(command, words);
  } catch (const Error& error) {
    throw Error(error.what() + ("\nvkgraft " + command.name + " --help shows the usage."));
  }
  return command.run();
}

int dispatch(const Words& words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    std::fputs(overview(commands).c_str(), stderr);
    return kTrouble;
  }
  const std::string& first = words.front();
  const Words rest(words.begin() + 1, words.end());
  if (first == "--version") return print(version() + "\n");
  if (first == "help" && !rest.empty()) return print(help(find_command(commands, rest.front())));
  if (first == "help" || asks_for_help(first)) return print(overview(commands));
  // These two serve the build and the completion scripts.
  if (first == "man") return print(man_page(commands));
  if (first == "complete") return print(join(completions(commands, rest), "\n"));
  return run(find_command(commands, first), rest);
}

}  // namespace
}  // namespace vkgraft::tools

int main(int argc, char** argv) {
  try {
    const int status = vkgraft::tools::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) throw vkgraft::tools::Error("the output could not be written");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vkgraft: %s\n", error.what());
    return vkgraft::tools::kTrouble;
  }
}
