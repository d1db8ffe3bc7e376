#include "tools/verify/index_edits.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "tools/verify/module_text.h"

namespace vkgraft::tools::verify {
namespace {

using spv::Op;
using Id = uint32_t;

// Shows each instruction of a module's functions to an edit, which may change it and put arithmetic before it.
class IndexEditor {
 public:
  explicit IndexEditor(std::vector<uint32_t>& code) : code_(code), instructions_(parse(code)) {
    for (const Instruction& instruction : instructions_) note(instruction);
  }

  void run(const std::function<void(Instruction&)>& edit) {
    code_.resize(kHeaderWords);
    const auto first_function = std::ranges::find(instructions_, Op::OpFunction, &Instruction::opcode);
    // The types come later, so new decorations can follow the last one.
    std::vector<uint32_t> declarations;
    for (const Instruction& instruction : std::span(instructions_.begin(), first_function)) {
      append(declarations.empty() && !is_type(instruction.opcode) ? code_ : declarations, instruction);
    }
    for (Instruction instruction : std::span(first_function, instructions_.end())) {
      edit(instruction);
      append(functions_, instruction);
    }
    for (const auto* part : {&declarations, &constants_, &functions_})
      code_.insert(code_.end(), part->begin(), part->end());
  }

  // OpNop if the id is not defined.
  const Instruction& operator[](Id id) const {
    static const Instruction kNothing{Op::OpNop};
    return definitions_.contains(id) ? *definitions_.at(id) : kNothing;
  }
  Id type_of(Id value) const { return (*this)[value].operands.at(0); }
  bool is_buffer_block(Id type) const { return buffer_blocks_.contains(type); }

  bool is_32_bit(Id value) const {
    const Instruction& type = (*this)[type_of(value)];
    return type.opcode == Op::OpTypeInt && type.operands.at(1) == 32;
  }

  Id constant(Id type, uint32_t number) {
    append(constants_, {Op::OpConstant, {type, code_[kBoundWord], number}});
    return code_[kBoundWord]++;
  }

  Id boolean() {
    if (boolean_ == 0) append(constants_, {Op::OpTypeBool, {boolean_ = code_[kBoundWord]++}});
    return boolean_;
  }

  Id emit(Op opcode, Id type, std::vector<Id> operands) {
    operands.insert(operands.begin(), {type, code_[kBoundWord]});
    append(functions_, {opcode, std::move(operands)});
    return code_[kBoundWord]++;
  }

  // NonUniform may stand on the index alone.
  void replace(Id& index, Id with) {
    if (non_uniform_.contains(index)) {
      append(code_, {Op::OpDecorate, {with, static_cast<uint32_t>(spv::Decoration::NonUniform)}});
    }
    index = with;
  }

 private:
  void note(const Instruction& instruction) {
    const auto& [opcode, operands] = instruction;
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(opcode, &has_result, &has_type);
    if (has_result) definitions_[operands.at(has_type ? 1 : 0)] = &instruction;
    if (opcode == Op::OpTypeBool) boolean_ = operands[0];
    if (opcode != Op::OpDecorate) return;
    if (spv::Decoration{operands.at(1)} == spv::Decoration::NonUniform) non_uniform_.insert(operands[0]);
    if (spv::Decoration{operands[1]} == spv::Decoration::BufferBlock) buffer_blocks_.insert(operands[0]);
  }

  std::vector<uint32_t>& code_;
  const std::vector<Instruction> instructions_;
  std::map<Id, const Instruction*> definitions_;
  std::set<Id> non_uniform_;
  std::set<Id> buffer_blocks_;
  std::vector<uint32_t> constants_;
  std::vector<uint32_t> functions_;
  Id boolean_ = 0;
};

// The operands of an access chain and of OpTypePointer.
constexpr size_t kBase = 2, kFirstIndex = 3;
constexpr size_t kStorage = 1, kPointee = 2;

bool is_access_chain(Op opcode) { return opcode == Op::OpAccessChain || opcode == Op::OpInBoundsAccessChain; }

bool is_bound_to_descriptor(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == Uniform || storage == StorageBuffer || storage == UniformConstant;
}

void bound_index(IndexEditor& module, const Instruction& indexed, Id& index) {
  const bool is_array = indexed.opcode == Op::OpTypeArray;
  if (module[index].opcode == Op::OpConstant || !module.is_32_bit(index)) return;
  if (is_array && !module.is_32_bit(indexed.operands.at(2))) return;
  const Id type = module.type_of(index);
  const Id length = is_array ? indexed.operands[2] : module.constant(type, indexed.operands.at(2));
  const Id is_inside = module.emit(Op::OpULessThan, module.boolean(), {index, length});
  module.replace(index, module.emit(Op::OpSelect, type, {is_inside, index, module.constant(type, 0)}));
}

void bound_chain(IndexEditor& module, std::vector<Id>& chain) {
  const Instruction& pointer = module[module.type_of(chain.at(kBase))];
  const spv::StorageClass storage{pointer.operands.at(kStorage)};
  if (is_bound_to_descriptor(storage) || storage == spv::StorageClass::PhysicalStorageBuffer) return;
  const Instruction* type = &module[pointer.operands.at(kPointee)];
  for (Id& index : std::span(chain).subspan(kFirstIndex)) {
    const bool is_member = type->opcode == Op::OpTypeStruct;
    const Id next = type->operands.at(1 + (is_member ? module[index].operands.at(2) : 0));
    if (!is_member && type->opcode != Op::OpTypeRuntimeArray) bound_index(module, *type, index);
    type = &module[next];
  }
}

uint32_t column_of_image(const IndexEditor& module, const std::vector<uint32_t>& image) {
  constexpr size_t kTexel = 1, kDim = 2, kArrayed = 4, kMultisampled = 5, kSampled = 6;
  const bool is_storage = image.at(kSampled) == 2;
  const bool arrayed = image[kArrayed] != 0;
  const bool is_float = module[image[kTexel]].opcode == Op::OpTypeFloat;
  ImageShape shape{.multisampled = image[kMultisampled] != 0,
                   .texel = {is_float ? Kind::floating : Kind::unsigned_integer}};
  switch (spv::Dim{image[kDim]}) {
    case spv::Dim::Buffer:
      return heap_column(is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                         shape);
    case spv::Dim::Dim1D: shape.view_type = arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D; break;
    case spv::Dim::Dim3D: shape.view_type = VK_IMAGE_VIEW_TYPE_3D; break;
    case spv::Dim::Cube: shape.view_type = arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE; break;
    default: shape.view_type = arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  }
  return heap_column(is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, shape);
}

uint32_t column_of(const IndexEditor& module, spv::StorageClass storage, Id type) {
  if (module[type].opcode == Op::OpTypeSampledImage) type = module[type].operands.at(1);
  if (module[type].opcode == Op::OpTypeImage) return column_of_image(module, module[type].operands);
  const bool is_storage = storage == spv::StorageClass::StorageBuffer || module.is_buffer_block(type);
  return heap_column(is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, {});
}

void sort_chain(IndexEditor& module, std::vector<Id>& chain) {
  if (chain.size() <= kFirstIndex || module[chain[kBase]].opcode != Op::OpVariable) return;
  const Instruction& pointer = module[module.type_of(chain[kBase])];
  const Instruction& array = module[pointer.operands.at(kPointee)];
  Id& index = chain[kFirstIndex];
  if (array.opcode != Op::OpTypeRuntimeArray || !module.is_32_bit(index)) return;
  const uint32_t column = column_of(module, spv::StorageClass{pointer.operands[kStorage]}, array.operands.at(1));
  const Id type = module.type_of(index);
  const Id row = module.emit(Op::OpSMod, type, {index, module.constant(type, kHeapRows)});
  const Id start = module.emit(Op::OpIMul, type, {row, module.constant(type, kHeapColumns)});
  module.replace(index, module.emit(Op::OpIAdd, type, {start, module.constant(type, column)}));
}

}  // namespace

void keep_indexes_in_bounds(std::vector<uint32_t>& code) {
  IndexEditor module(code);
  module.run([&](Instruction& instruction) {
    std::vector<Id>& operands = instruction.operands;
    if (is_access_chain(instruction.opcode)) bound_chain(module, operands);
    if (instruction.opcode == Op::OpVectorExtractDynamic || instruction.opcode == Op::OpVectorInsertDynamic) {
      bound_index(module, module[module.type_of(operands.at(2))], operands.back());
    }
  });
}

// Two columns of buffers. Then, for floats and for integers, and each for sampled and for storage: a texel buffer, the
// seven types of view, and multisampled images without and with layers.
uint32_t heap_column(VkDescriptorType type, const ImageShape& image) {
  constexpr uint32_t kShapes = 10, kFirstMultisampled = 8;
  static_assert(2 + 4 * kShapes == kHeapColumns);
  if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_SAMPLER) return 0;
  if (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) return 1;
  const bool is_storage = type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
  uint32_t shape = 1 + image.view_type;
  if (image.multisampled) shape = kFirstMultisampled + (image.view_type == VK_IMAGE_VIEW_TYPE_2D ? 0 : 1);
  if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) shape = 0;
  return 2 + ((image.texel.kind == Kind::floating ? 0 : 2) + (is_storage ? 1 : 0)) * kShapes + shape;
}

void sort_heaps(std::vector<uint32_t>& code) {
  IndexEditor module(code);
  module.run([&](Instruction& instruction) {
    if (is_access_chain(instruction.opcode)) sort_chain(module, instruction.operands);
  });
}

}  // namespace vkgraft::tools::verify
