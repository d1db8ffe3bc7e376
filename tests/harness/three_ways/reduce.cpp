#include "tests/harness/three_ways/reduce.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace vkgraft::test {
namespace {

using Lines = std::vector<std::string>;

Lines split_lines(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string join(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

ptrdiff_t opened_braces(const std::string& line) {
  return std::count(line.begin(), line.end(), '{') - std::count(line.begin(), line.end(), '}');
}

// The line that closes the block which `first` opens, or `first` itself.
size_t end_of_block(const Lines& lines, size_t first) {
  size_t last = first;
  for (ptrdiff_t depth = opened_braces(lines[first]); depth > 0 && last + 1 < lines.size();) {
    depth += opened_braces(lines[++last]);
  }
  return last;
}

class Reducer {
 public:
  Reducer(GeneratedShader shader, Way reference, Way tested, const RunOptions& options)
      : shader_(std::move(shader)), reference_(reference), tested_(tested), options_(options) {}

  GeneratedShader run() {
    lines_ = split_lines(shader_.body);
    symptom_ = symptom_of(lines_);
    if (symptom_.empty()) throw std::runtime_error("there is no failure to reduce");
    for (size_t before = 0; before != lines_.size();) {
      before = lines_.size();
      for (size_t i = 0; i < lines_.size();) {
        if (!shorten_at(i)) ++i;
      }
    }
    shader_.body = join(lines_);
    return shader_;
  }

 private:
  // What goes wrong, without the numbers that change from one attempt to the next.
  std::string symptom_of(const Lines& lines) {
    constexpr size_t kComparedLetters = 48;
    shader_.body = join(lines);
    std::vector<Job> jobs;
    try {
      jobs.push_back(make_job("reduced", shader_));
    } catch (const std::runtime_error&) {
      return "";
    }
    const JobResult actual = run_jobs(tested_, jobs, options_).front();
    std::string error = actual.error.substr(0, actual.error.find('\n'));
    std::erase_if(error, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (!error.empty()) return symptom_.empty() || reference_runs(jobs) ? error.substr(0, kComparedLetters) : "";
    const JobResult expected = run_jobs(reference_, jobs, options_).front();
    return expected.error.empty() && !difference(expected, actual).empty() ? "results differ" : "";
  }

  bool reference_runs(const std::vector<Job>& jobs) const {
    return run_jobs(reference_, jobs, options_).front().error.empty();
  }

  bool accept(Lines candidate) {
    if (symptom_of(candidate) != symptom_) return false;
    lines_ = std::move(candidate);
    return true;
  }

  bool shorten_at(size_t first) {
    // Without this line, shared memory would be read before it is written.
    if (lines_[first].find("tallies[e] = 0u") != std::string::npos || opened_braces(lines_[first]) < 0) return false;
    if (lines_[first].starts_with("layout") || lines_[first].starts_with("void main")) return false;
    const size_t last = end_of_block(lines_, first);
    Lines without_block = lines_, without_braces = lines_;
    without_block.erase(without_block.begin() + first, without_block.begin() + last + 1);
    if (accept(without_block)) return true;
    if (last == first) return false;
    without_braces.erase(without_braces.begin() + last);
    without_braces.erase(without_braces.begin() + first);
    return accept(without_braces);
  }

  GeneratedShader shader_;
  Way reference_, tested_;
  const RunOptions& options_;
  Lines lines_;
  std::string symptom_;
};

}  // namespace

GeneratedShader reduce(GeneratedShader shader, Way reference, Way tested, const RunOptions& options) {
  return Reducer(std::move(shader), reference, tested, options).run();
}

}  // namespace vkgraft::test
