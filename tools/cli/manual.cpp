#include "tools/cli/manual.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using Kind = Option::Kind;

constexpr std::string_view kSummary = "compile Vulkan programs' shaders with its own RDNA compiler, under RADV";
constexpr size_t kWidth = 100;
constexpr size_t kHelpColumn = 30;

constexpr std::string_view kManPageEnd = R"(.SH ENVIRONMENT
Where a launch line cannot hold the command, as in Steam, variables do the same.
.TP
.B VKGRAFT=1
Turns the layer on.
.TP
.B VKGRAFT_DISABLE=1
Keeps it off, whatever VKGRAFT says.
.TP
.B VKGRAFT_COMPILER, VKGRAFT_OPTIONS, VKGRAFT_LOG, VKGRAFT_CACHE, VKGRAFT_DUMP, VKGRAFT_A, VKGRAFT_B
As the options of the same names. The manual's page settings.md lists all variables.
.SH FILES
.TP
.I $XDG_CACHE_HOME/vkgraft
The cache. It may be deleted at any time.
.TP
.I $XDG_STATE_HOME/vkgraft
A log of each run, and the state of a bisection.
.SH EXIT STATUS
0 for success, 1 when a pipeline failed or differed, and 2 for wrong usage or a file that could not be read.
A command that runs a program ends with that program's status.
)";

// Breaks lines between words. The text starts in column `indent`, and so does each further line.
std::string wrap(std::string_view text, size_t indent) {
  std::string out;
  size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent && column + 1 + word.size() > kWidth) {
      out.append("\n").append(indent, ' ');
      column = indent;
    }
    if (column > indent) out += ' ';
    out += word;
    column += word.size() + (column > indent);
  }
  return out;
}

std::string label(const Option& option) {
  if (option.kind == Kind::program) return "-- PROGRAM [ARGS]";
  if (option.kind == Kind::arguments) return option.name + "...";
  if (option.kind == Kind::argument) return option.choices.empty() ? option.name : join(option.choices, "|");
  const std::string names = option.short_name.empty() ? option.name : option.short_name + ", " + option.name;
  if (!option.bare_value.empty()) return names + " [" + option.value + "]";
  return option.kind == Kind::flag ? names : names + " " + option.value;
}

std::string explanation(const Option& option) {
  const bool lists_choices = option.is_named() && !option.choices.empty();
  return lists_choices ? option.help + ". One of " + join(option.choices, ", ") : option.help;
}

std::string synopsis(const Command& command) {
  std::string out = "vkgraft " + command.name;
  const auto is_optional_name = [](const Option& option) { return option.is_named() && !option.is_required; };
  if (std::any_of(command.options.begin(), command.options.end(), is_optional_name)) out += " [OPTIONS]";
  for (const Option& option : command.options) {
    if (is_optional_name(option)) continue;
    out += option.is_required ? " " + label(option) : fmt::format(" [{}]", label(option));
  }
  return out;
}

std::string row(const std::string& left, std::string_view right, size_t column) {
  if (left.size() + 4 > column) return fmt::format("  {}\n{:{}}{}\n", left, "", column, wrap(right, column));
  return fmt::format("  {:{}}{}\n", left, column - 2, wrap(right, column));
}

// One line of text for roff.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      default: out += c;
    }
  }
  return out;
}

std::string man_section(const Command& command) {
  std::string out = fmt::format(".SS {}\n{}.\n", roff(synopsis(command)), roff(command.summary));
  for (const std::string_view paragraph : split(command.notes, '\n')) out += fmt::format(".PP\n{}\n", roff(paragraph));
  for (const Option& option : command.options) {
    out += fmt::format(".TP\n.B {}\n{}.\n", roff(label(option)), roff(explanation(option)));
  }
  out += ".PP\nExample:\n.RS\n.EX\n";
  for (const std::string& example : command.examples) out += roff(example) + "\n";
  return out + ".EE\n.RE\n";
}

const Option* find_option(const Command& command, std::string_view word) {
  for (const Option& option : command.options) {
    if (option.is_named() && (option.name == word || option.short_name == word)) return &option;
  }
  return nullptr;
}

std::vector<std::string> next_words(const Command& command, const std::vector<std::string>& words) {
  if (std::find(words.begin(), words.end() - 1, "--") != words.end() - 1) return {};
  const Option* previous = find_option(command, words[words.size() - 2]);
  if (previous && previous->kind != Kind::flag) return previous->choices;
  std::vector<std::string> next;
  if (words.back().starts_with('-')) next.emplace_back("--help");
  for (const Option& option : command.options) {
    if (!option.is_named()) {
      next.insert(next.end(), option.choices.begin(), option.choices.end());
    } else if (words.back().starts_with('-')) {
      next.push_back(option.name);
    }
  }
  return next;
}

}  // namespace

std::string version() { return "vkgraft " VKGRAFT_VERSION; }

std::string overview(const std::vector<Command>& commands) {
  constexpr size_t kSummaryColumn = 14;
  std::string out = fmt::format("vkgraft: {}\n\nUsage: vkgraft COMMAND [OPTIONS]\n\nCommands:\n", kSummary);
  for (const Command& command : commands) out += row(command.name, command.summary, kSummaryColumn);
  return out + "\nvkgraft COMMAND --help lists a command's options, and vkgraft --version gives the version.\n" +
         "\nExample:\n  vkgraft run -- vkcube\n  vkgraft report --last\n";
}

std::string help(const Command& command) {
  std::string out = fmt::format("{}.\n\nUsage: {}\n\n", wrap(command.summary, 0), synopsis(command));
  for (const bool named : {false, true}) {
    for (const Option& option : command.options) {
      if (option.is_named() == named) out += row(label(option), explanation(option), kHelpColumn);
    }
  }
  out += row("-h, --help", "Print this help", kHelpColumn);
  for (const std::string_view paragraph : split(command.notes, '\n')) out += fmt::format("\n{}\n", wrap(paragraph, 0));
  return out + "\nExample:\n  " + join(command.examples, "\n  ") + "\n";
}

std::string man_page(const std::vector<Command>& commands) {
  std::string out =
      fmt::format(".TH VKGRAFT 1 \"\" \"{}\"\n.SH NAME\nvkgraft \\- {}\n.SH SYNOPSIS\n.nf\n", version(), kSummary);
  for (const Command& command : commands) out += roff(synopsis(command)) + "\n";
  out += R"(vkgraft \-\-help | \-\-version
.fi
.SH DESCRIPTION
vkgraft is a Vulkan layer that compiles a program's pipelines and hands the machine code to the unmodified driver.
It caches the code and logs statistics for every pipeline. What it does not support, RADV compiles as usual.
.SH COMMANDS
)";
  for (const Command& command : commands) out += man_section(command);
  return out.append(kManPageEnd);
}

std::vector<std::string> completions(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  std::vector<std::string> next;
  if (words.size() == 1 && words[0].starts_with('-')) next = {"--help", "--version"};
  for (const Command& command : commands) {
    if (words.size() == 1 || (words.size() == 2 && words[0] == "help")) next.push_back(command.name);
    if (words.size() > 1 && words[0] == command.name) next = next_words(command, words);
  }
  std::erase_if(next, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return next;
}

}  // namespace vkgraft::tools
