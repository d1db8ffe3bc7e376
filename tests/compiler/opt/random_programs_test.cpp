#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "compiler/ir/validate.h"
#include "compiler/opt/passes.h"
#include "tests/compiler/opt/interpreter.h"
#include "tests/compiler/opt/programs.h"

// Random programs in the form that the SPIR-V reader gives, run before the passes and after each of them.
namespace vkgraft::test {
namespace {

using namespace ir;

constexpr unsigned kVariables = 6;
constexpr unsigned kArguments = 4;
constexpr unsigned kBufferBytes = 1024;
constexpr unsigned kReadOnlyFrom = 512;

class Generator {
 public:
  explicit Generator(unsigned seed) : b({}, all_switches_off()), random_(seed) {}

  Function run() {
    for (unsigned i = 0; i < kVariables; ++i)
      write(b.add_local(1), i < kArguments ? argument(b, i, Type::b32, i % 2 == 0) : b.u32(i));
    array_slots_ = pick(8) == 0 ? 72 : 4 + 4 * pick(2);
    array_ = b.add_local(array_slots_);
    for (unsigned slot = 0; slot < array_slots_; ++slot) write(array_, b.u32(slot * slot), slot);
    halves_ = b.add_local(2);
    for (uint32_t slot = 0; slot < 2; ++slot) write(halves_, b.half(read(0), slot), slot);
    writes_array_ = pick(2) == 0;
    block([&] { statements(4); });
    for (unsigned i = 0; i < kVariables; ++i) {
      if (pick(4) != 0) store_result(b, read(i), 4 * i);
    }
    return b.finish();
  }

 private:
  unsigned pick(unsigned choices) { return random_() % choices; }

  Value read(uint32_t local, Value index = Value::none) {
    return b.emit(Op::load_local, Type::b32, {index}, LocalAccess{local, 0, 1});
  }
  void write(uint32_t local, Value value, uint32_t slot = 0, Value index = Value::none) {
    b.emit(Op::store_local, Type::none, {index, value}, LocalAccess{local, slot, 1});
  }

  Value leaf() {
    if (!counters_.empty() && pick(3) == 0) return read(counters_[pick(counters_.size())]);
    return pick(4) == 0 ? b.u32(pick(9)) : read(pick(kVariables));
  }

  // No counter passes 3, so it is a valid index as it is.
  Value array_index() {
    const bool counts = !counters_.empty() && pick(2) == 0;
    const Value index = counts ? read(counters_.back()) : b.bit_and(leaf(), std::bit_floor(array_slots_) - 1);
    return b.emit(Op::array_index, Type::b32, {index}, Index{array_slots_});
  }

  Value expression(unsigned depth) {
    constexpr Op kOps[] = {Op::iadd,    Op::iadd, Op::isub, Op::imul, Op::bit_and, Op::bit_or,
                           Op::bit_xor, Op::shl,  Op::lshr, Op::ashr, Op::umin,    Op::imax};
    if (depth == 0) return leaf();
    if (pick(12) == 0) return read(array_, array_index());
    const Value first = expression(depth - 1);
    const Value second = expression(pick(depth));
    return pick(10) == 0 ? b.select(condition(), first, second) : b.alu(kOps[pick(std::size(kOps))], first, second);
  }

  Value condition() {
    const Value bits = b.bit_and(leaf(), 1 + pick(3));
    return b.alu(static_cast<Op>(static_cast<unsigned>(Op::ieq) + pick(6)), bits, b.u32(pick(3)));
  }

  // Loads and stores near each other, of mixed sizes.
  void accesses() {
    MemoryAccess access = {};
    access.space = pick(3) == 0 ? Space::shared : Space::buffer;
    access.flags.readonly = access.space == Space::buffer && pick(3) == 0;
    const Value base = access.space == Space::buffer ? buffer_descriptor(b) : Value::none;
    const Value element = b.bit_and(leaf(), 7);
    const unsigned store_share = access.flags.readonly ? 0 : pick(5);
    Type type = Type::b32;
    for (unsigned left = 1 + pick(9), offset = 0; left > 0; --left) {
      if (pick(4) == 0) type = static_cast<Type>(static_cast<unsigned>(Type::b8) + pick(4));
      const unsigned bytes = bit_size(type) / 8;
      access.alignment = std::min(bytes, 4U);
      offset = (pick(6) == 0 ? pick(32) : offset + access.alignment - 1) / access.alignment * access.alignment;
      access.offset = offset % 8 + (access.flags.readonly ? kReadOnlyFrom : 0);
      const Value address = b.imul(b.iadd(element, offset / 8), 8);
      if (pick(4) < store_share) {
        b.emit(Op::store, Type::none,
               {base, address, b.convert(type == Type::b64 ? Op::sext : Op::trunc, type, leaf())}, access);
      } else {
        const Value loaded = b.emit(Op::load, type, {base, address}, access);
        const unsigned variable = pick(kVariables);
        write(variable,
              b.iadd(read(variable), type == Type::b64 ? b.high32(loaded) : b.convert(Op::zext, Type::b32, loaded)));
      }
      offset += bytes;
    }
  }

  // Like arithmetic on both halves of a value that lives across the control flow.
  void halves() {
    constexpr Op kOps[] = {Op::iadd, Op::isub, Op::imul, Op::umin, Op::imax};
    const Op op = kOps[pick(std::size(kOps))];
    const Value word = leaf();
    for (uint32_t slot = 0; slot < 2; ++slot) {
      const Value before = b.emit(Op::load_local, Type::b16, {Value::none}, LocalAccess{halves_, slot, 1});
      const Value result = b.alu(op, before, pick(5) == 0 ? b.constant(Type::b16, 3) : b.half(word, pick(2)));
      write(halves_, result, slot);
      if (pick(3) == 0) write(pick(kVariables), b.convert(Op::zext, Type::b32, result));
    }
  }

  template <typename Body>
  void block(const Body& body) {
    blocks_.push_back(b.begin_block());
    body();
    blocks_.pop_back();
    b.end_block();
  }

  void branch(unsigned depth) {
    b.begin_if(condition());
    statements(depth);
    if (pick(2) == 0) {
      b.begin_else();
      statements(depth);
    }
    b.end_if();
  }

  void loop(unsigned depth) {
    const uint32_t counter = b.add_local(1);
    const Value limit = pick(3) == 0 ? b.bit_and(leaf(), 3) : b.u32(pick(4));
    const bool tests_first = pick(3) != 0;
    write(counter, b.u32(0));
    counters_.push_back(counter);
    block([&] {
      b.begin_loop();
      const auto test = [&] {
        const Value counts_on = b.ilt(read(counter), limit);
        b.begin_if(pick(4) == 0 ? b.bit_and(condition(), counts_on) : counts_on);
        b.begin_else();
        b.break_to(blocks_.back());
        b.end_if();
      };
      if (tests_first) test();
      block([&] { statements(depth); });
      write(counter, b.iadd(read(counter), 1));
      if (!tests_first) test();
      b.end_loop();
    });
    counters_.pop_back();
  }

  // Blocks around a dispatch, with each case behind its block.
  void cases(unsigned depth) {
    const unsigned count = 2 + pick(3);
    const size_t outer = blocks_.size();
    const Value selector = b.bit_and(leaf(), 3);
    for (unsigned i = 0; i <= count; ++i) blocks_.push_back(b.begin_block());
    for (unsigned i = 0; i < count; ++i) b.break_if(b.ieq(selector, i), blocks_[outer + 1 + i]);
    b.break_to(blocks_[outer + pick(2)]);
    for (unsigned i = 0; i < count; ++i) {
      blocks_.pop_back();
      b.end_block();
      statements(depth);
      if (pick(5) != 0) b.break_to(blocks_[outer]);
    }
    blocks_.pop_back();
    b.end_block();
  }

  void statements(unsigned depth) {
    for (unsigned left = pick(4) + depth / 2; left > 0; --left) {
      switch (pick(depth == 0 ? 8 : 18)) {
        case 0: accesses(); break;
        case 1:
          if (writes_array_) write(array_, leaf(), 0, array_index());
          break;
        case 2:
          if (depth > 2) break;
          if (pick(8) == 0) b.emit(Op::terminate, Type::none, {b.boolean(true)});
          return b.break_to(blocks_[blocks_.size() - 1 - pick(1 + pick(blocks_.size()))]);
        case 3: halves(); break;
        case 8:
        case 9:
        case 10:
        case 11:
        case 12: branch(depth - 1); break;
        case 13:
        case 14:
        case 15: loop(depth - 1); break;
        case 16: block([&] { statements(depth - 1); }); break;
        case 17: cases(depth / 2); break;
        default: write(pick(kVariables), expression(pick(3)));
      }
    }
  }

  Builder b;
  std::mt19937 random_;
  std::vector<ConstructId> blocks_;
  std::vector<uint32_t> counters_;
  uint32_t halves_ = 0;
  uint32_t array_ = 0;
  uint32_t array_slots_ = 0;
  bool writes_array_ = false;
};

void check_program(unsigned seed) {
  Function function = Generator(seed).run();
  std::mt19937 random(seed);
  std::vector<uint8_t> buffer(kBufferBytes);
  for (uint8_t& byte : buffer) byte = random();
  std::vector<std::pair<std::vector<uint64_t>, Outcome>> runs;
  for (unsigned run = 0; run < 4; ++run) {
    const std::vector<uint64_t> arguments = {random(), random(), random(), random()};
    runs.emplace_back(arguments, interpret(function, arguments, buffer));
  }

  opt::PassOptions options;
  if (seed % 4 == 0) options.switches.set(static_cast<Switch>(random() % static_cast<unsigned>(Switch::link)), false);
  std::string last_pass = "none";
  options.after_pass = [&](std::string_view pass, const Function& passed) {
    last_pass = pass;
    validate(passed);
    for (const auto& [arguments, expected] : runs) {
      if (interpret(passed, arguments, buffer) != expected) throw std::runtime_error("a different result");
    }
  };
  try {
    opt::run_early_passes(function, options);
    EXPECT_EQ(count(function, Op::load_local) + count(function, Op::store_local), 0);
    opt::run_late_passes(function, options);
  } catch (const std::exception& error) {
    ADD_FAILURE() << "seed " << seed << ", in or after " << last_pass << ": " << error.what();
  }
}

TEST(RandomPrograms, EveryPassKeepsTheResults) {
  const char* wanted = std::getenv("VKGRAFT_TEST_PROGRAMS");
  const unsigned programs = wanted != nullptr ? std::stoul(wanted) : 400;
  for (unsigned seed = 0; seed < programs; ++seed) check_program(seed);
}

}  // namespace
}  // namespace vkgraft::test
