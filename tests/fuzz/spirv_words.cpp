#include "tests/fuzz/spirv_words.h"

#include <algorithm>
#include <span>

#include "compiler/spirv/instruction.h"

// Most random changes to a module end at the reader's checks. These mostly keep its types right, so that odd but
// acceptable programs reach the later passes.
namespace vkgraft::fuzz {
namespace {

using enum spv::Op;

constexpr size_t kBoundWord = 3;
constexpr size_t kTypeWord = 1;
constexpr size_t kResultWord = 2;

class Editor {
 public:
  Editor(Module& module, Mutator& mutator) : words_(module.words), starts_(module.starts), mutator_(mutator) {}

  void edit() {
    switch (mutator_.below(16)) {
      case 0: words_[kGeneratorWord] = mutator_.below(UINT32_MAX); break;
      case 1: change_word(); break;
      case 2: move_instruction(); break;
      case 3:
      case 4: change_constant(); break;
      case 5: change_declaration(); break;
      case 6: change_branch(); break;
      case 7:
      case 8:
      case 9: change_operation(any_value()); break;
      case 10:
      case 11: add_operation(); break;
      default: change_operand();
    }
  }

 private:
  spirv::Instruction at(size_t start) const { return spirv::Instruction(&words_[start]); }
  bool is_value(size_t start) const {
    return at(start).size() > kResultWord && spirv::has_result_and_type(at(start).opcode());
  }

  // Any instruction, if none fits.
  size_t any_that(auto fits) {
    std::vector<size_t> fitting;
    std::copy_if(starts_.begin(), starts_.end(), std::back_inserter(fitting), fits);
    return mutator_.any_of(fitting.empty() ? starts_ : fitting);
  }
  size_t any_between(spv::Op first, spv::Op last) {
    return any_that([&](size_t start) { return at(start).opcode() >= first && at(start).opcode() <= last; });
  }
  size_t any_value() {
    return any_that([&](size_t start) { return is_value(start) && at(start).opcode() > OpVariable; });
  }
  uint32_t& last_word(size_t start) { return words_[start + at(start).size() - 1]; }
  uint32_t& any_word(size_t start) { return words_[start + mutator_.below(at(start).size())]; }

  void change_word() {
    const uint64_t values[] = {mutator_.edge(32), mutator_.below(words_[kBoundWord]), mutator_.any_of(words_)};
    any_word(mutator_.any_of(starts_)) = mutator_.any_of(values);
  }

  void move_instruction() {
    const size_t from = mutator_.any_of(starts_);
    const size_t to = mutator_.any_of(starts_);
    const Words moved(at(from).begin(), at(from).end());
    const size_t gone = mutator_.one_in(3) ? 0 : moved.size();
    erase(from, gone);
    if (mutator_.one_in(2)) insert(to > from ? to - gone : to, moved);
  }

  void change_constant() {
    constexpr uint32_t kFloats[] = {0x80000000, 0x3f800000, 0xbf800000, 0x3f000000, 0x40000000,
                                    0x7f800000, 0xff800000, 0x7fc00000, 0x7f7fffff};
    const uint64_t values[] = {mutator_.below(70), mutator_.edge(32), -mutator_.edge(32), mutator_.any_of(kFloats)};
    last_word(any_between(OpConstant, OpSpecConstant)) = mutator_.any_of(values);
  }

  // The numbers in decorations, execution modes and types.
  void change_declaration() {
    const size_t choices[] = {any_between(OpDecorate, OpMemberDecorate), any_between(OpExecutionMode, OpExecutionMode),
                              any_between(OpTypeInt, OpTypeImage)};
    const size_t start = mutator_.any_of(choices);
    (mutator_.one_in(2) ? last_word(start) : any_word(start)) =
        mutator_.one_in(2) ? mutator_.below(48) : mutator_.edge(mutator_.one_in(2) ? 8 : 32);
  }

  void change_branch() {
    const size_t start = any_between(OpLoopMerge, OpUnreachable);
    if (at(start).opcode() == OpBranch && mutator_.one_in(2)) {
      constexpr spv::Op kEnds[] = {OpReturn, OpKill, OpUnreachable, OpTerminateInvocation};
      erase(start + 1, at(start).size() - 1);
      words_[start] = 1 << spv::WordCountShift | static_cast<uint32_t>(mutator_.any_of(kEnds));
      return;
    }
    (mutator_.one_in(2) ? last_word(start) : any_word(start)) = last_word(any_between(OpLabel, OpLabel));
  }

  // Operations of one kind have neighbouring numbers, in the core and in the extended set.
  void change_operation(size_t start) {
    constexpr size_t kExtendedWord = 4;
    constexpr uint32_t kExtendedCount = 82;
    if (at(start).opcode() == OpExtInst && at(start).size() > kExtendedWord) {
      words_[start + kExtendedWord] = mutator_.below(kExtendedCount);
    } else {
      const uint32_t reach = mutator_.one_in(2) ? 3 : 16;
      words_[start] += mutator_.below(2 * reach + 1) - reach;
    }
  }

  // Another value of the same type, from a little earlier or from anywhere before.
  void change_operand() {
    const size_t user = any_that([&](size_t start) { return at(start).opcode() > OpVariable; });
    const size_t skipped = is_value(user) ? kResultWord + 1 : 1;
    if (at(user).size() <= skipped) return;
    uint32_t& operand = words_[user + skipped + mutator_.below(at(user).size() - skipped)];
    const size_t old = any_that([&](size_t start) { return is_value(start) && at(start)[kResultWord] == operand; });
    if (!is_value(old)) return;
    const size_t from = mutator_.one_in(2) ? std::min(old, user - std::min<size_t>(user, 60)) : 0;
    const size_t other = any_that([&](size_t start) {
      return start >= from && start < user && is_value(start) && at(start)[kTypeWord] == at(old)[kTypeWord];
    });
    if (is_value(other)) operand = at(other)[kResultWord];
  }

  // A copy of an instruction takes over its id, and has the original's result as an operand.
  void add_operation() {
    const size_t start = any_between(OpConvertFToU, OpBitCount);
    if (!is_value(start)) return;
    Words copy(at(start).begin(), at(start).end());
    copy.back() = words_[start + kResultWord] = words_[kBoundWord]++;
    insert(start + copy.size(), copy);
    change_operation(start + copy.size());
  }

  void insert(size_t start, const Words& added) {
    words_.insert(words_.begin() + static_cast<ptrdiff_t>(start), added.begin(), added.end());
  }
  void erase(size_t start, size_t count) {
    const auto first = words_.begin() + static_cast<ptrdiff_t>(start);
    words_.erase(first, first + static_cast<ptrdiff_t>(count));
  }

  Words& words_;
  const std::vector<size_t>& starts_;
  Mutator& mutator_;
};

}  // namespace

std::vector<Module> split_modules(std::string_view bytes) {
  Words words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  std::vector<Module> modules;
  std::span<const uint32_t> rest = words;
  do {
    Module& module = modules.emplace_back();
    size_t end = kHeaderWords;
    while (end < rest.size() && rest[end] != spv::MagicNumber) {
      const size_t size = rest[end] >> spv::WordCountShift;
      if (size == 0 || size > rest.size() - end) break;
      module.starts.push_back(end);
      end += size;
    }
    if (end >= rest.size() || rest[end] != spv::MagicNumber) end = rest.size();
    module.words.assign(rest.data(), rest.data() + end);
    rest = rest.subspan(end);
  } while (!rest.empty());
  return modules;
}

void mutate_spirv(std::string& bytes, Mutator& mutator) {
  std::vector<Module> modules = split_modules(bytes);
  Module& chosen = modules[mutator.below(modules.size())];
  if (chosen.starts.empty() || mutator.one_in(32)) return mutator.change_bytes(bytes);
  Editor(chosen, mutator).edit();
  bytes.clear();
  for (const Module& module : modules) {
    bytes.append(reinterpret_cast<const char*>(module.words.data()), module.words.size() * sizeof(uint32_t));
  }
}

}  // namespace vkgraft::fuzz
