// The one file that includes CLI11, which is slow to compile.
#include "tools/cli/parse.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "store/nearest.h"
#include "tools/system/error.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using Kind = Option::Kind;

void check_choice(const Option& option, const std::string& word) {
  const std::vector<std::string>& choices = option.choices;
  if (choices.empty() || std::find(choices.begin(), choices.end(), word) != choices.end()) return;
  throw Error(word + " is not one of " + join(choices, ", ") +
              store::did_you_mean(word, {choices.begin(), choices.end()}));
}

void set(const Option& option, const std::vector<std::string>& words) {
  try {
    for (const std::string& word : words) {
      check_choice(option, word);
      option.set(word.empty() ? option.bare_value : word);
    }
  } catch (const Error& error) {
    throw Error(option.is_named() ? option.name + ": " + error.what() : error.what());
  }
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.short_name.empty() ? option.name : option.short_name + "," + option.name;
  if (option.kind == Kind::flag) return app.add_flag(names)->disable_flag_override();
  CLI::Option* declared = app.add_option(names)->required(option.is_required && option.kind != Kind::program);
  if (!option.bare_value.empty()) return declared->expected(0, 1);
  if (option.kind == Kind::list) return declared->delimiter(',')->take_all();
  if (option.kind == Kind::arguments || option.kind == Kind::program) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

// A mistyped option leaves its value to pass for an argument, so it comes before whatever else was found wrong.
void check_unknown_options(const Command& command, const std::vector<std::string>& unused) {
  std::vector<std::string_view> names = {"help"};
  const char* hint = "";
  for (const Option& option : command.options) {
    if (option.is_named()) names.push_back(std::string_view(option.name).substr(2));
    if (option.kind == Kind::program) hint = "; if it is the program's, put -- before the program";
  }
  for (const std::string& word : unused) {
    const size_t dashes = word.find_first_not_of('-');
    if (dashes == 0 || dashes == std::string::npos) continue;
    const std::string name = word.substr(0, word.find('='));
    const std::string_view nearest = store::nearest_name(name.substr(dashes), names);
    throw Error(command.name + " has no option " + name +
                (nearest.empty() ? hint : "; did you mean --" + std::string(nearest) + "?"));
  }
}

// CLI11 would split or unquote some of a program's arguments, so it does not see them.
std::vector<std::string> take_program(std::vector<std::string>& words) {
  const auto separator = std::find(words.begin(), words.end(), "--");
  if (separator == words.end()) return {};
  std::vector<std::string> program(separator + 1, words.end());
  words.erase(separator, words.end());
  return program;
}

}  // namespace

void parse_options(const Command& command, std::vector<std::string> words) {
  CLI::App app;
  std::vector<std::string> program;
  for (const Option& option : command.options) {
    declare(app, option);
    if (option.kind == Kind::program) program = take_program(words);
  }
  for (const Option& option : command.options) {
    for (const std::string& other : option.needed) app.get_option(option.name)->needs(other);
    for (const std::string& other : option.excluded) app.get_option(option.name)->excludes(other);
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    check_unknown_options(command, app.remaining());
    throw Error(error.what());
  }
  for (const Option& option : command.options) {
    std::vector<std::string> given = app.get_option(option.name)->results();
    if (option.kind == Kind::program) {
      given.insert(given.end(), program.begin(), program.end());
      if (given.empty() && option.is_required) throw Error("a program is required, after --");
    }
    set(option, given);
  }
}

}  // namespace vkgraft::tools
