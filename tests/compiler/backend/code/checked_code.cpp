#include "tests/compiler/backend/code/checked_code.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace vkgraft::test {
namespace {

Job job_of(std::string_view body, uint32_t wave_size) {
  const std::string source = std::string(kStandardHeader) +
                             "layout(local_size_x = 64) in;\n#define result results[id]\n"
                             "void main() { uint id = gl_LocalInvocationID.x;\n" +
                             std::string(body) + "}\n";
  Job job = standard_job("code", compile_compute(source));
  job.subgroup_size = wave_size;
  return job;
}

}  // namespace

CheckedCode::CheckedCode(std::string_view body, const std::string& options, uint32_t wave_size, Way reference) {
  const Job job = job_of(body, wave_size);
  *this = CheckedCode(job, options, job, reference);
}

CheckedCode CheckedCode::equal_to(std::string_view body, std::string_view reference_body) {
  return {job_of(body, 64), "", job_of(reference_body, 64), Way::lavapipe};
}

CheckedCode::CheckedCode(const Job& job, const std::string& options, const Job& reference_job, Way reference) {
  const TempDir dump;
  RunOptions run{.dump_folder = dump.path()};
  if (!options.empty()) run.compiler_options += "," + options;
  EXPECT_EQ(compare_with(run_jobs(reference, {reference_job}), Way::ours, {job}, run), "");
  const std::vector<std::string> listings = find_files(dump.path(), ".s");
  EXPECT_EQ(listings.size(), 1U);
  if (!listings.empty()) text_ = read_file(listings[0]);
}

int CheckedCode::count(std::string_view text) const {
  int lines = 0;
  for (size_t at = text_.find(text); at != std::string::npos; at = text_.find(text, text_.find('\n', at))) ++lines;
  return lines;
}

CheckedCode CheckedCode::up_to(std::string_view text) const {
  CheckedCode part;
  part.text_ = text_.substr(0, text_.find(text));
  return part;
}

CheckedCode CheckedCode::first_loop() const {
  CheckedCode loop;
  for (size_t line = text_.find("\nBB"); line != std::string::npos; line = text_.find("\nBB", line + 1)) {
    const std::string label = text_.substr(line + 1, text_.find(':', line) - line - 1);
    const size_t branch = text_.find(" " + label + " ", line);
    if (branch == std::string::npos) continue;
    loop.text_ = text_.substr(line, branch - line);
    return loop;
  }
  ADD_FAILURE() << "no loop in\n" << text_;
  return loop;
}

}  // namespace vkgraft::test
