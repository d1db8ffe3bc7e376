#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "tests/harness/three_ways/reduce.h"
#include "tests/support/files.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

constexpr const char* kUsage = R"(usage: three_ways [OPTION]... FILE|SEED|FIRST-LAST...

Runs compute shaders on lavapipe, and with ACO's code and ours on the simulator, and prints what differs.
A file (.comp, .spv or .spvasm) gets the bindings of kStandardHeader in tests/harness/harness.h and two workgroups.
GLSL without a #version line gets that header put in front. A number is a seed of the generator.

  --skip lavapipe|aco|ours   leave one way out; the first that is left is the reference
  --options LIST             compiler switches (default: validate)
  --gpu, --mesa, --dump      as for vkgraft run
  --robust                   enable robust buffer access
  --wave 32|64               for files
  --form plain|phis|optimised  how GLSL files become SPIR-V
  --print                    print each seed's GLSL and run nothing
  --reduce                   print the shortest form found of each shader that fails between the last two ways
)";

constexpr const char* kFormNames[] = {"plain", "phis", "optimised"};
constexpr size_t kJobsPerProcess = 50;
constexpr uint32_t kLargestGroup = 1024;

struct Arguments {
  std::vector<Way> ways = {Way::lavapipe, Way::aco, Way::ours};
  RunOptions options;
  GeneratedShader file_settings{.group_size = kLargestGroup};
  bool print = false, reduce = false;
  std::vector<std::string> inputs;  // Files and single seeds.
};

bool is_number(const std::string& word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
}

void add_input(Arguments& arguments, const std::string& word) {
  const size_t dash = word.find('-');
  if (dash == std::string::npos || !is_number(word.substr(0, dash)) || !is_number(word.substr(dash + 1))) {
    return arguments.inputs.push_back(word);
  }
  for (size_t seed = std::stoul(word); seed <= std::stoul(word.substr(dash + 1)); ++seed) {
    arguments.inputs.push_back(std::to_string(seed));
  }
}

template <size_t count>
size_t index_of(const char* const (&names)[count], const std::string& word) {
  const size_t index = std::find(names, names + count, word) - names;
  if (index == count) throw std::runtime_error("unknown value " + word);
  return index;
}

void set_option(Arguments& arguments, const std::string& option, const std::string& value) {
  if (option == "--skip") {
    std::erase(arguments.ways, static_cast<Way>(index_of({"lavapipe", "aco", "ours"}, value)));
  } else if (option == "--options") {
    arguments.options.compiler_options = value;
  } else if (option == "--gpu") {
    arguments.options.pairing.gpu = value;
  } else if (option == "--mesa") {
    arguments.options.pairing.mesa = value;
  } else if (option == "--dump") {
    arguments.options.dump_folder = value;
  } else if (option == "--wave") {
    arguments.file_settings.wave_size = 32 << index_of({"32", "64"}, value);
  } else if (option == "--form") {
    arguments.file_settings.form = static_cast<SpirvForm>(index_of(kFormNames, value));
  } else {
    throw std::runtime_error(kUsage);
  }
}

Arguments parse(const std::vector<std::string>& words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--print") {
      arguments.print = true;
    } else if (words[i] == "--reduce") {
      arguments.reduce = true;
    } else if (words[i] == "--robust") {
      arguments.options.robust = true;
    } else if (words[i].starts_with("--") && i + 1 < words.size()) {
      set_option(arguments, words[i], words[i + 1]);
      ++i;
    } else if (words[i].starts_with("-")) {
      throw std::runtime_error(kUsage);
    } else {
      add_input(arguments, words[i]);
    }
  }
  if (arguments.inputs.empty() || arguments.ways.size() < 2) throw std::runtime_error(kUsage);
  return arguments;
}

GeneratedShader load_shader(const Arguments& arguments, const std::string& input) {
  if (is_number(input)) return generate_shader(std::stoul(input));
  GeneratedShader shader = arguments.file_settings;
  shader.body = read_file(input);
  return shader;
}

Job load_job(const Arguments& arguments, const std::string& input) {
  GeneratedShader shader = load_shader(arguments, input);
  Words spirv;
  if (input.ends_with(".spv")) {
    spirv = to_words(shader.body);
  } else if (input.ends_with(".spvasm")) {
    spirv = assemble_spirv(shader.body);
  } else if (shader.body.find("#version") != std::string::npos) {
    spirv = compile_compute(shader.body, shader.form);
  } else {
    return make_job(is_number(input) ? "seed " + input : input, shader);
  }
  return make_job(input, shader, spirv);
}

void print(const GeneratedShader& shader) {
  std::printf("// three_ways --wave %u --form %s FILE.comp\n%s", shader.wave_size,
              kFormNames[static_cast<size_t>(shader.form)], shader.body.c_str());
}

// Where the first way gives no result, the next one that does is the reference.
bool compare_jobs(const Arguments& arguments, const std::vector<Job>& jobs) {
  bool same = true;
  std::vector<JobResult> reference(jobs.size(), {.error = "none yet"});
  for (const Way way : arguments.ways) {
    const std::vector<JobResult> results = run_jobs(way, jobs, arguments.options);
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (!reference[i].error.empty() && results[i].error.empty()) reference[i] = results[i];
      const std::string problem = results[i].error.empty() ? difference(reference[i], results[i]) : results[i].error;
      if (problem.empty()) continue;
      std::printf("%s, %s: %s\n", jobs[i].name.c_str(), name(way), problem.c_str());
      same = false;
    }
  }
  std::fflush(stdout);
  return same;
}

int compare(const Arguments& arguments) {
  bool same = true;
  for (size_t first = 0; first < arguments.inputs.size(); first += kJobsPerProcess) {
    std::vector<Job> jobs;
    for (size_t i = first; i < std::min(first + kJobsPerProcess, arguments.inputs.size()); ++i) {
      jobs.push_back(load_job(arguments, arguments.inputs[i]));
    }
    same = compare_jobs(arguments, jobs) && same;
  }
  std::printf("%zu shaders: %s\n", arguments.inputs.size(), same ? "all ways agree" : "the ways differ");
  return same ? 0 : 1;
}

int run(const Arguments& arguments) {
  if (!arguments.print && !arguments.reduce) return compare(arguments);
  for (const std::string& input : arguments.inputs) {
    const GeneratedShader shader = load_shader(arguments, input);
    print(arguments.reduce ? reduce(shader, arguments.ways.rbegin()[1], arguments.ways.back(), arguments.options)
                           : shader);
  }
  return 0;
}

}  // namespace
}  // namespace vkgraft::test

int main(int argc, char** argv) try {
  return vkgraft::test::run(vkgraft::test::parse({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
