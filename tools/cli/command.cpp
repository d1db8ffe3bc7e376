#include "tools/cli/command.h"

#include <fmt/core.h>

#include <charconv>

#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

template <typename Number>
Option::Setter in_range(Number& target, Number least, Number most) {
  return [&target, least, most](const std::string& text) {
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, target);
    if (error == std::errc{} && stop == end && target >= least && target <= most) return;
    throw Error(fmt::format("{} is not a {}number from {} to {}", text, std::is_integral_v<Number> ? "whole " : "",
                            least, most));
  };
}

Option::Setter assign_to(std::string& target) {
  return [&target](const std::string& text) { target = text; };
}

Option::Setter append_to(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

}  // namespace

Option& Option::also(const char* letter) {
  short_name = letter;
  return *this;
}

Option& Option::one_of(std::vector<std::string> words) {
  choices = std::move(words);
  return *this;
}

Option& Option::needs(const char* option) {
  needed.emplace_back(option);
  return *this;
}

Option& Option::excludes(const char* option) {
  excluded.emplace_back(option);
  return *this;
}

Option& Option::required(bool yes) {
  is_required = yes;
  return *this;
}

Option& Option::if_bare(const char* word) {
  bare_value = word;
  return *this;
}

Option& Command::flag(const char* option, bool& target, const char* help) {
  const auto set = [&target](const std::string&) { target = true; };
  return flag(option, set, help);
}

Option& Command::flag(const char* option, Option::Setter set, const char* help) {
  return options.emplace_back(Option{Option::Kind::flag, option, "", help, std::move(set)});
}

Option& Command::option(const char* option, const char* value, std::string& target, const char* help) {
  return this->option(option, value, assign_to(target), help);
}

Option& Command::option(const char* option, const char* value, Option::Setter set, const char* help) {
  return options.emplace_back(Option{Option::Kind::value, option, value, help, std::move(set)});
}

Option& Command::list(const char* option, const char* value, Option::Setter set, const char* help) {
  return options.emplace_back(Option{Option::Kind::list, option, value, help, std::move(set)});
}

Option& Command::argument(const char* value, std::string& target, const char* help) {
  return options.emplace_back(Option{Option::Kind::argument, value, "", help, assign_to(target)}).required();
}

Option& Command::arguments(const char* value, std::vector<std::string>& target, const char* help) {
  return options.emplace_back(Option{Option::Kind::arguments, value, "", help, append_to(target)}).required();
}

Option& Command::program(std::vector<std::string>& target, const char* help) {
  return options.emplace_back(Option{Option::Kind::program, "PROGRAM", "", help, append_to(target)}).required();
}

Option::Setter number(unsigned& target, unsigned least, unsigned most) { return in_range(target, least, most); }
Option::Setter number(uint64_t& target) { return in_range<uint64_t>(target, 0, UINT64_MAX); }
Option::Setter number(double& target, double least, double most) { return in_range(target, least, most); }

}  // namespace vkgraft::tools
