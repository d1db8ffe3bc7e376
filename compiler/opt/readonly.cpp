#include <algorithm>

#include "compiler/ir/aliasing.h"
#include "compiler/opt/steps.h"

// Programs seldom declare the buffers and images that they only read. Every invocation runs this same code, so what it
// does not write does not change under it. Another stage could write it, but then the load is coherent or follows an
// acquire.
namespace vkgraft::opt {
namespace {

using namespace ir;

bool is_in_buffer(const Instruction& access) {
  const Space space = access.as<MemoryAccess>().space;
  return space == Space::buffer || space == Space::global;
}

bool acquires_from_device(const Barrier& barrier) {
  return barrier.acquire && barrier.buffers_and_images && barrier.memory == Scope::device;
}

// What a shader may change, of its buffers or of its images.
class Written {
 public:
  void add(std::optional<uint64_t> binding) {
    everything_ |= !binding || bindings_.size() == kMostBindings;
    if (!may_hold(binding)) bindings_.push_back(*binding);
  }
  bool may_hold(std::optional<uint64_t> binding) const {
    return everything_ || (binding ? std::ranges::count(bindings_, *binding) != 0 : !bindings_.empty());
  }

 private:
  static constexpr size_t kMostBindings = 32;
  std::vector<uint64_t> bindings_;
  bool everything_ = false;
};

class ReadonlyInference {
 public:
  explicit ReadonlyInference(Function& function) : function_(function) {
    for (const Instruction& instruction : function.instructions) {
      if (instruction.op == Op::barrier && acquires_from_device(instruction.as<Barrier>())) {
        buffers_.add(std::nullopt);
        images_.add(std::nullopt);
      } else if (instruction.op == Op::image_write ||
                 ((instruction.op == Op::store || instruction.op == Op::atomic) && is_in_buffer(instruction))) {
        written_like(instruction).add(binding_of(instruction));
      }
    }
  }

  bool run() {
    bool changed = false;
    for (Instruction& instruction : function_.instructions) {
      if (instruction.op == Op::load && is_in_buffer(instruction)) changed |= mark<MemoryAccess>(instruction);
      if (instruction.op == Op::image_read && binding_of(instruction)) changed |= mark<ImageAccess>(instruction);
    }
    return changed;
  }

 private:
  std::optional<uint64_t> binding_of(const Instruction& access) const {
    return own_binding(function_, function_.operands(access)[0]);
  }

  Written& written_like(const Instruction& access) {
    const bool is_image = access.op == Op::image_read || access.op == Op::image_write;
    return is_image && access.as<ImageAccess>().dim != ImageDim::buffer ? images_ : buffers_;
  }

  template <typename Payload>
  bool mark(Instruction& read) {
    auto access = read.as<Payload>();
    if (access.flags.readonly || access.flags.coherent || access.flags.is_volatile) return false;
    if (written_like(read).may_hold(binding_of(read))) return false;
    access.flags.readonly = true;
    read.payload = to_bits(access);
    return true;
  }

  Function& function_;
  Written buffers_;
  Written images_;
};

}  // namespace

bool infer_readonly(Function& function, Switches switches) {
  return switches[Switch::scalar_loads] && ReadonlyInference(function).run();
}

}  // namespace vkgraft::opt
