#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <vector>

// A subcommand as plain data. Parsing, --help, the man page and shell completion all come from it.
namespace vkgraft::tools {

struct Option {
  enum class Kind : uint8_t {
    flag,
    value,     // --name VALUE
    list,      // --name A,B, also repeated
    argument,  // One word without a name.
    arguments,
    program,  // All the words after "--".
  };
  // Takes one word. Throws Error with the cause, which the parser puts after the option's name.
  using Setter = std::function<void(const std::string&)>;

  Kind kind;
  std::string name;   // "--jobs", or "ARCHIVE.foz" for an argument.
  std::string value;  // What the help calls its value.
  std::string help;
  Setter set;
  std::string short_name;
  std::vector<std::string> choices;
  std::vector<std::string> needed;
  std::vector<std::string> excluded;
  bool is_required = false;
  std::string bare_value;  // If set, the value may be left out, and is then this.

  bool is_named() const { return kind <= Kind::list; }

  Option& also(const char* letter);
  Option& one_of(std::vector<std::string> words);
  Option& needs(const char* option);
  Option& excludes(const char* option);
  Option& required(bool yes = true);
  Option& if_bare(const char* word);
};

// The options write to variables of the caller, which must live as long as the command.
struct Command {
  std::string name;
  std::string summary;  // One line, without a full stop.
  std::string notes;    // Whole sentences. A line feed starts a paragraph.
  std::vector<std::string> examples;
  std::function<int()> run;  // Returns the exit status, or throws Error.
  std::list<Option> options;

  Option& flag(const char* option, bool& target, const char* help);
  Option& flag(const char* option, Option::Setter set, const char* help);
  Option& option(const char* option, const char* value, std::string& target, const char* help);
  Option& option(const char* option, const char* value, Option::Setter set, const char* help);
  Option& list(const char* option, const char* value, Option::Setter set, const char* help);

  // Arguments are required unless they say otherwise.
  Option& argument(const char* value, std::string& target, const char* help);
  Option& arguments(const char* value, std::vector<std::string>& target, const char* help);
  Option& program(std::vector<std::string>& target, const char* help = "The program and its arguments");
};

// Setters for numbers, which check the range.
Option::Setter number(unsigned& target, unsigned least = 0, unsigned most = UINT32_MAX);
Option::Setter number(uint64_t& target);
Option::Setter number(double& target, double least, double most);

}  // namespace vkgraft::tools
