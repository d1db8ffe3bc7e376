#include "compiler/backend/final/linker.h"

#include <algorithm>
#include <cstdlib>

#include "compiler/isa/encode.h"

namespace vkgraft::backend::final {
namespace {

uint32_t word_of(const Unlinked& code, isa::Opcode opcode, uint32_t imm = 0) {
  uint32_t words[isa::kMaxInstructionWords];
  isa::encode(isa::make(opcode, {}, {}, {.imm = static_cast<uint16_t>(imm)}), words, code.generation);
  return words[0];
}

struct Gap {
  uint32_t position;
  uint32_t words;
};

// Opens the gaps, which are in order, and fills them with s_nop. What was at a gap's position comes after it.
void open_gaps(Unlinked& code, std::span<const Gap> gaps) {
  if (gaps.empty()) return;
  std::vector<uint32_t> words;
  std::vector<uint32_t> shifts = {0};
  uint32_t copied = 0;
  for (const Gap& gap : gaps) {
    words.insert(words.end(), code.words.begin() + copied, code.words.begin() + gap.position);
    words.insert(words.end(), gap.words, word_of(code, isa::Opcode::s_nop));
    copied = gap.position;
    shifts.push_back(shifts.back() + gap.words);
  }
  words.insert(words.end(), code.words.begin() + copied, code.words.end());
  code.words = std::move(words);

  const auto move = [&](uint32_t& position) {
    const auto is_before = [position](const Gap& gap) { return gap.position <= position; };
    position += shifts[std::partition_point(gaps.begin(), gaps.end(), is_before) - gaps.begin()];
  };
  for (uint32_t& position : code.labels) move(position);
  for (uint32_t& position : code.data_addresses) move(position);
  for (uint32_t& position : code.relay_sites) move(position);
  for (Unlinked::Branch& branch : code.branches) move(branch.position);
}

int64_t offset_of(const Unlinked& code, const Unlinked::Branch& branch) {
  return int64_t{code.labels[branch.label]} - branch.position - 1;
}

// A branch this short stays in range when the relays that it crosses are put in.
constexpr int64_t kLongestDirectBranch = 2 * kRelaySpacing - 1;

// A relay is an s_branch towards one label. Each site gets a row of them, behind a branch over the row.
class Relays {
 public:
  explicit Relays(Unlinked& code) : code_(code), rows_(code.relay_sites.size()) {}

  void reroute_long_branches() {
    std::vector<Unlinked::Branch*> long_branches;
    for (Unlinked::Branch& branch : code_.branches) {
      if (std::abs(offset_of(code_, branch)) > kLongestDirectBranch) long_branches.push_back(&branch);
    }
    // Branches to one label then follow each other, and so find each other's relays last in a row.
    std::stable_sort(long_branches.begin(), long_branches.end(), [](auto* a, auto* b) { return a->label < b->label; });
    for (Unlinked::Branch* branch : long_branches) branch->label = route(*branch);

    std::vector<Gap> gaps;
    gaps.reserve(rows_.size());
    for (size_t site = 0; site < rows_.size(); ++site) gaps.push_back({code_.relay_sites[site], row_words(site)});
    open_gaps(code_, gaps);
    for (size_t site = 0; site < rows_.size(); ++site) write_row(site);
  }

 private:
  struct Relay {
    uint32_t destination;
    uint32_t own_label;
    uint32_t next_label;
  };

  uint32_t row_words(size_t site) const { return rows_[site].empty() ? 0 : rows_[site].size() + 1; }

  size_t sites_up_to(uint32_t position) const {
    return std::upper_bound(code_.relay_sites.begin(), code_.relay_sites.end(), position) - code_.relay_sites.begin();
  }

  // Lays relays from the destination back to the branch, and returns the label of the nearest.
  uint32_t route(const Unlinked::Branch& branch) {
    const size_t from = sites_up_to(branch.position);
    uint32_t label = branch.label;
    for (size_t to = sites_up_to(code_.labels[branch.label]); to != from;) {
      std::vector<Relay>& row = rows_[to > from ? --to : to++];
      if (row.empty() || row.back().destination != branch.label) {
        row.push_back({branch.label, static_cast<uint32_t>(code_.labels.size()), label});
        code_.labels.push_back(0);
      }
      label = row.back().own_label;
    }
    return label;
  }

  void write_row(size_t site) {
    if (rows_[site].empty()) return;
    uint32_t position = code_.relay_sites[site] - row_words(site);
    code_.words[position++] = word_of(code_, isa::Opcode::s_branch, rows_[site].size());
    for (const Relay& relay : rows_[site]) {
      code_.labels[relay.own_label] = position;
      code_.branches.push_back({position, relay.next_label});
      code_.words[position++] = word_of(code_, isa::Opcode::s_branch);
    }
  }

  Unlinked& code_;
  std::vector<std::vector<Relay>> rows_;
};

}  // namespace

void align_loops(Unlinked& code) {
  constexpr uint32_t kLineWords = 16;
  constexpr uint32_t kMostLines = 3;  // what the prefetcher keeps
  constexpr uint32_t kMostPadding = 7;
  std::vector<Gap> gaps;
  uint32_t shift = 0;
  uint32_t previous_end = 0;
  for (const Unlinked::Branch& branch : code.branches) {
    const uint32_t start = code.labels[branch.label];
    if (start > branch.position) continue;
    const bool is_innermost = start >= previous_end;
    previous_end = branch.position + 1;
    const uint32_t words = previous_end - start;
    const uint32_t lines = (words + kLineWords - 1) / kLineWords;
    const uint32_t lead = (start + shift) % kLineWords;
    const bool takes_extra_line = lead + words > lines * kLineWords;
    if (!is_innermost || !takes_extra_line || lines > kMostLines || kLineWords - lead > kMostPadding) continue;
    gaps.push_back({start, kLineWords - lead});
    shift += kLineWords - lead;
  }
  open_gaps(code, gaps);
}

bool link_branches(Unlinked& code) {
  const auto all_in_range = [&code] {
    return std::all_of(code.branches.begin(), code.branches.end(), [&code](const Unlinked::Branch& branch) {
      const int64_t offset = offset_of(code, branch);
      return offset >= INT16_MIN && offset <= INT16_MAX;
    });
  };
  if (!all_in_range()) {
    Relays(code).reroute_long_branches();
    if (!all_in_range()) return false;
  }
  for (const Unlinked::Branch& branch : code.branches) {
    code.words[branch.position] |= static_cast<uint16_t>(offset_of(code, branch));
  }
  return true;
}

void append_constant_data(Unlinked& code, std::span<const uint32_t> data) {
  constexpr size_t kEndMarkers = 5;
  code.words.insert(code.words.end(), kEndMarkers, word_of(code, isa::Opcode::s_code_end));
  for (const uint32_t sum : code.data_addresses) {
    code.words[sum + 1] += (code.words.size() - sum) * sizeof(uint32_t);
  }
  code.words.insert(code.words.end(), data.begin(), data.end());
}

}  // namespace vkgraft::backend::final
