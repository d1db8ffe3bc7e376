#include <algorithm>

#include "compiler/opt/steps.h"

// Programs seldom declare the buffers that they only read. Every invocation runs this same code, so if it writes no
// buffer, none changes under it. Another stage could write one, but then the load is coherent or follows an acquire.
namespace vkgraft::opt {
namespace {

using namespace ir;

bool is_in_buffer(const Instruction& access) {
  const Space space = access.as<MemoryAccess>().space;
  return space == Space::buffer || space == Space::global;
}

bool may_change_buffers(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::store:
    case Op::atomic: return is_in_buffer(instruction);
    case Op::image_write: return instruction.as<ImageAccess>().dim == ImageDim::buffer;
    case Op::barrier: {
      const auto barrier = instruction.as<Barrier>();
      return barrier.acquire && barrier.buffers_and_images && barrier.memory == Scope::device;
    }
    default: return false;
  }
}

}  // namespace

bool infer_readonly(Function& function, Switches switches) {
  if (!switches[Switch::scalar_loads] || std::ranges::any_of(function.instructions, may_change_buffers)) return false;
  bool changed = false;
  for (Instruction& instruction : function.instructions) {
    if (instruction.op != Op::load || !is_in_buffer(instruction)) continue;
    auto access = instruction.as<MemoryAccess>();
    if (access.flags.readonly || access.flags.coherent || access.flags.is_volatile) continue;
    access.flags.readonly = true;
    instruction.payload = to_bits(access);
    changed = true;
  }
  return changed;
}

}  // namespace vkgraft::opt
