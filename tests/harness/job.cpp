#include "tests/harness/job.h"

#include <cstring>

namespace vkgraft::test {
namespace {

struct Writer {
  bool operator()(uint32_t word) {
    stream.push_back(word);
    return true;
  }
  bool operator()(uint64_t value) {
    return (*this)(static_cast<uint32_t>(value)) && (*this)(static_cast<uint32_t>(value >> 32));
  }
  bool operator()(char letter) { return (*this)(static_cast<uint32_t>(letter)); }
  template <typename List>
  bool operator()(const List& list) {
    stream.push_back(list.size());
    for (const auto& item : list) (*this)(item);
    return true;
  }

  Words& stream;
};

struct Reader {
  bool operator()(uint32_t& word) {
    if (stream.empty()) return false;
    word = stream.front();
    stream = stream.subspan(1);
    return true;
  }
  bool operator()(uint64_t& value) {
    uint32_t low = 0, high = 0;
    const bool whole = (*this)(low) && (*this)(high);
    value = low | uint64_t{high} << 32;
    return whole;
  }
  bool operator()(char& letter) {
    uint32_t word = 0;
    const bool whole = (*this)(word);
    letter = static_cast<char>(word);
    return whole;
  }
  template <typename List>
  bool operator()(List& list) {
    uint32_t size = 0;
    if (!(*this)(size) || size > stream.size()) return false;
    list.resize(size);
    for (auto& item : list) {
      if (!(*this)(item)) return false;
    }
    return true;
  }

  std::span<const uint32_t>& stream;
};

bool visit_job(auto visit, auto& job) {
  return visit(job.name) && visit(job.spirv) && visit(job.buffers) && visit(job.uniform_bindings) &&
         visit(job.pushed_addresses) && visit(job.push_constants) && visit(job.specialisation) &&
         visit(job.subgroup_size) && visit(job.groups[0]) && visit(job.groups[1]) && visit(job.groups[2]);
}

bool visit_result(auto visit, auto& result) {
  return visit(result.error) && visit(result.buffers) && visit(result.modelled_cycles);
}

}  // namespace

void append(Words& stream, const Job& job) { visit_job(Writer{stream}, job); }
void append(Words& stream, const JobResult& result) { visit_result(Writer{stream}, result); }
bool consume(std::span<const uint32_t>& stream, Job& job) { return visit_job(Reader{stream}, job); }
bool consume(std::span<const uint32_t>& stream, JobResult& result) { return visit_result(Reader{stream}, result); }

Words to_words(std::string_view bytes) {
  Words words(bytes.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace vkgraft::test
