#include "compiler/radv/partial_quads.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/uniformity.h"
#include "compiler/radv/images.h"

namespace vkgraft::radv {
namespace {

// The operands whose derivatives an instruction takes.
ir::Values differentiated(const ir::Function& function, const ir::Instruction& instruction) {
  const ir::Values operands = function.operands(instruction);
  if (instruction.op == Op::derivative) return operands;
  if (instruction.op != Op::image_read) return {};
  const ImageOperation read(instruction, operands);
  if (read.access.op != ir::ImageOp::sample || read.has(ImageOperand::lod) || read.has(ImageOperand::ddx_x)) return {};
  return operands.subspan(static_cast<unsigned>(ImageOperand::x), read.access.dimensions());
}

bool needs_gradients(const ir::Function& function, const ir::Instruction& instruction, bool terminated) {
  const auto is_input = [&](Value value) {
    const ir::Instruction& source = function[value];
    return source.op == Op::load_input && source.as<ir::InterfaceSlot>().point < ir::SamplePoint::at_offset;
  };
  const auto is_interpolated = [&](Value value) {
    return is_input(value) && function[value].as<ir::InterfaceSlot>().interpolation != ir::Interpolation::flat;
  };
  const ir::Values values = differentiated(function, instruction);
  if (!terminated && std::ranges::all_of(values, is_interpolated)) return false;
  return std::ranges::any_of(values, is_input) &&
         std::ranges::all_of(values, [&](Value v) { return is_input(v) || function[v].op == Op::constant; });
}

// Without uniformity, any construct is taken to split quads.
std::vector<Value> find_in_partial_quads(const ir::Function& function, const ir::Uniformity* uniformity) {
  std::vector<Value> found;
  std::vector<bool> outside;
  bool partial = false;
  bool terminated = false;
  for (uint32_t i = 1; i < function.size(); ++i) {
    const ir::Instruction& instruction = function.instructions[i];
    const auto facts = [&] {
      using Facts = ir::Uniformity::ConstructFacts;
      return uniformity != nullptr ? (*uniformity)[instruction.as<ir::Marker>().construct] : Facts{true, true};
    };
    switch (instruction.op) {
      case Op::block_begin: outside.push_back(partial); break;
      case Op::if_begin: outside.push_back(partial); [[fallthrough]];
      case Op::if_else: partial = outside.back() || facts().divergent; break;
      case Op::loop_begin:
        outside.push_back(partial);
        partial |= facts().leaks;
        break;
      case Op::if_end:
      case Op::loop_end:
      case Op::block_end:
        partial = outside.back() || facts().leaks;
        outside.pop_back();
        break;
      case Op::terminate: terminated = true; break;
      default:
        if ((partial || terminated) && needs_gradients(function, instruction, terminated)) found.push_back(Value{i});
    }
  }
  return found;
}

class EarlyDerivatives final : public ir::Rebuilder {
 public:
  EarlyDerivatives(const ir::Function& function, ir::Switches switches, std::vector<Value> users)
      : Rebuilder(function, switches), users_(std::move(users)), taken_(users_.size()) {
    for (size_t user = 0; user < users_.size(); ++user) {
      const ir::Instruction& instruction = source[users_[user]];
      const ir::Values values = differentiated(source, instruction);
      if (instruction.op == Op::derivative) {
        taken_[user][0] = take(values[0], instruction.as<ir::Derivative>());
        continue;
      }
      for (size_t axis = 0; axis < values.size(); ++axis) {
        taken_[user][axis] = take(values[axis], {.along_y = false});
        taken_[user][3 + axis] = take(values[axis], {.along_y = true});
      }
    }
  }

 private:
  Value take(Value old, ir::Derivative how) {
    const ir::Instruction& input = source[old];
    if (input.op == Op::constant) return b.constant(input.type, 0);
    const std::array<Value, 2> no_operands{};
    return b.emit(Op::derivative, input.type, {copy(input, no_operands)}, how);
  }

  Value rewrite(Value old, const ir::Instruction& instruction, ir::Values operands) override {
    const auto user = std::ranges::lower_bound(users_, old);
    if (user == users_.end() || *user != old) return copy(instruction, operands);
    const auto& taken = taken_[user - users_.begin()];
    if (instruction.op == Op::derivative) return taken[0];

    // A bias adds to the logarithm of the gradients.
    ImageOperation sample(instruction, operands);
    const Value bias = std::exchange(sample.at(ImageOperand::bias), Value::none);
    for (unsigned i = 0; i < taken.size(); ++i) {
      const bool scaled = present(taken[i]) && present(bias);
      sample.at(ImageOperand::ddx_x, i) = scaled ? b.fmul(taken[i], b.alu(Op::fexp2, bias)) : taken[i];
    }
    return copy(instruction, sample.operands);
  }

  std::vector<Value> users_;
  std::vector<std::array<Value, 6>> taken_;  // For each user, in the order of an image's gradient operands.
};

}  // namespace

std::optional<ir::Function> take_derivatives_early(const ir::Function& fragment, ir::Switches switches) {
  if (find_in_partial_quads(fragment, nullptr).empty()) return std::nullopt;
  const ir::Uniformity uniformity = ir::analyse_uniformity(fragment);
  std::vector<Value> users = find_in_partial_quads(fragment, &uniformity);
  if (users.empty()) return std::nullopt;
  return EarlyDerivatives(fragment, switches, std::move(users)).run();
}

}  // namespace vkgraft::radv
