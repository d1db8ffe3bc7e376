#include "tests/compiler/opt/interpreter.h"

#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

#include "compiler/ir/fold.h"
#include "compiler/opt/structure.h"

namespace vkgraft::test {
namespace {

using namespace ir;

constexpr unsigned kMaxSteps = 1 << 22;
constexpr unsigned kSharedBytes = 1024;

struct Cell {
  std::array<uint32_t, 16> dwords = {};
  bool computed = false;

  static Cell of(uint64_t bits) { return {{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}, true}; }
  uint64_t bits() const { return dwords[0] | uint64_t{dwords[1]} << 32; }
};

class Interpreter {
 public:
  Interpreter(const Function& function, const std::vector<uint64_t>& arguments, std::vector<uint8_t> buffer)
      : function_(function),
        cells_(function.size()),
        original_(buffer),
        constant_data_(function.constant_data),
        scratch_(function.facts.scratch_bytes),
        outcome_{std::move(buffer)} {
    for (const Local& local : function.locals) locals_.emplace_back(local.slot_count, Cell::of(0));
    for (uint32_t at = 0; at < function.size(); ++at) {
      const Instruction& instruction = function.instructions[at];
      if (info(instruction.op).effect != Effect::floating) continue;
      const bool is_argument = instruction.op == Op::argument;
      cells_[at] =
          Cell::of((is_argument ? arguments.at(instruction.as<Argument>().first_register) : instruction.payload) &
                   bit_mask(instruction.type));
    }
  }

  Outcome run() {
    unsigned steps = 0;
    for (Value at = Value::none; index(at) < function_.size() && !outcome_.killed; at = step(at)) {
      if (++steps > kMaxSteps) throw std::runtime_error("the function does not end");
    }
    return outcome_;
  }

 private:
  const Cell& operand(Value at, unsigned position) const {
    const Value value = function_.operand(at, position);
    if (!cells_[index(value)].computed)
      throw std::runtime_error("%" + std::to_string(index(at)) + " uses what has not run");
    return cells_[index(value)];
  }

  Value jump(Value from, ConstructId id) {
    const Construct& construct = function_[id];
    if (function_[from].operand_count != construct.phi_count) throw std::runtime_error("operands and phis differ");
    std::vector<Cell> passed;
    passed.reserve(construct.phi_count);
    for (unsigned i = 0; i < construct.phi_count; ++i) passed.push_back(operand(from, i));
    std::copy(passed.begin(), passed.end(), cells_.begin() + index(ir::first_phi(construct)));
    return after(ir::first_phi(construct), construct.phi_count);
  }

  Value step(Value at) {
    const Instruction& instruction = function_[at];
    switch (instruction.op) {
      case Op::if_begin:
        return after(operand(at, 0).bits() != 0 ? at : function_[opt::construct_of(instruction)].middle);
      case Op::block_break: return jump(at, opt::target_of(instruction));
      case Op::if_else:
      case Op::if_end:
      case Op::loop_begin:
      case Op::loop_end:
      case Op::block_end:
        if (!ir::is_reached(instruction)) throw std::runtime_error("an unreachable marker was reached");
        return jump(at, opt::construct_of(instruction));
      case Op::block_begin: break;
      case Op::terminate: outcome_.killed = operand(at, 0).bits() != 0; break;
      case Op::store_local: local(at) = operand(at, 1); break;
      case Op::store: {
        const unsigned bytes = bit_size(function_[function_.operand(at, 2)].type) / 8;
        std::memcpy(memory(at, bytes), operand(at, 2).dwords.data(), bytes);
        break;
      }
      default:
        if (info(instruction.op).effect != Effect::floating) cells_[index(at)] = compute(at, instruction);
    }
    return after(at);
  }

  Cell& local(Value at) {
    const auto access = function_[at].as<LocalAccess>();
    return locals_.at(access.local).at(access.slot + operand(at, 0).bits());
  }

  uint8_t* memory(Value at, unsigned bytes) {
    const auto access = function_[at].as<MemoryAccess>();
    std::vector<uint8_t>& space = access.space == Space::shared          ? shared_
                                  : access.space == Space::scratch       ? scratch_
                                  : access.space == Space::constant_data ? constant_data_
                                  : access.flags.readonly                ? original_
                                                                         : outcome_.buffer;
    // Only shared memory is sure to wrap the sum.
    uint64_t address = operand(at, 1).bits() + access.offset;
    if (access.space == Space::shared) address &= UINT32_MAX;
    if (address + bytes > space.size()) throw std::runtime_error("an access out of bounds");
    if (address % access.alignment != 0 || access.alignment < std::min(bytes, 4U))
      throw std::runtime_error("a misaligned access");
    return space.data() + address;
  }

  Cell compute(Value at, const Instruction& instruction) {
    Cell cell = Cell::of(0);
    switch (instruction.op) {
      case Op::load_local: return local(at);
      case Op::array_index: return operand(at, 0);
      case Op::extract: return Cell::of(operand(at, 0).dwords.at(instruction.payload));
      case Op::tuple:
        for (unsigned i = 0; i < instruction.operand_count; ++i) cell.dwords.at(i) = operand(at, i).bits();
        return cell;
      case Op::load:
        std::memcpy(cell.dwords.data(), memory(at, bit_size(instruction.type) / 8), bit_size(instruction.type) / 8);
        return cell;
      default: break;
    }
    Computation computation = {
        instruction.op, instruction.type, function_[function_.operand(at, 0)].type, {}, instruction.payload};
    for (unsigned i = 0; i < instruction.operand_count; ++i) computation.operands.at(i) = operand(at, i).bits();
    const auto bits = evaluate(computation, function_.facts.float_mode);
    if (!bits) throw std::runtime_error("cannot run " + std::string(info(instruction.op).name));
    return Cell::of(*bits);
  }

  const Function& function_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Cell>> locals_;
  std::vector<uint8_t> original_;
  std::vector<uint8_t> constant_data_;
  std::vector<uint8_t> scratch_;
  std::vector<uint8_t> shared_ = std::vector<uint8_t>(kSharedBytes);
  Outcome outcome_;
};

}  // namespace

Outcome interpret(const Function& function, const std::vector<uint64_t>& arguments, std::vector<uint8_t> buffer) {
  return Interpreter(function, arguments, std::move(buffer)).run();
}

}  // namespace vkgraft::test
