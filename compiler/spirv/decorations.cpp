#include "compiler/spirv/decorations.h"

#include "compiler/spirv/context.h"

namespace vkgraft::spirv {
namespace {

using D = spv::Decoration;

Traits trait_of(D kind) {
  switch (kind) {
    case D::NonWritable: return kNonWritable;
    case D::Coherent: return kCoherent;
    case D::Volatile: return kVolatile | kCoherent;
    case D::NonUniform: return kNonUniform;
    case D::NoContraction: return kExact;
    case D::RowMajor: return kRowMajor;
    case D::Block: return kBlock;
    case D::BufferBlock: return kBufferBlock;
    case D::Flat: return kFlat;
    case D::NoPerspective: return kNoPerspective;
    case D::Centroid: return kCentroid;
    case D::Sample: return kSample;
    case D::PerVertexKHR: return kPerVertex;
    case D::Invariant: return kInvariant;
    case D::Aliased: return kAliased;
    default: return 0;
  }
}

bool has_value(D kind) {
  switch (kind) {
    case D::SpecId:
    case D::ArrayStride:
    case D::MatrixStride:
    case D::BuiltIn:
    case D::Location:
    case D::Component:
    case D::Index:
    case D::Binding:
    case D::DescriptorSet:
    case D::Offset:
    case D::FPRoundingMode:
    case D::FPFastMathMode: return true;
    default: return false;
  }
}

// Hints, promises that go unused, and what only counts under an execution mode or a stage that is refused.
bool changes_nothing(D kind) {
  switch (kind) {
    case D::RelaxedPrecision:
    case D::ColMajor:
    case D::GLSLShared:
    case D::GLSLPacked:
    case D::Restrict:
    case D::RestrictPointer:
    case D::AliasedPointer:
    case D::NonReadable:
    case D::Uniform:
    case D::UniformId:
    case D::Alignment:
    case D::AlignmentId:
    case D::MaxByteOffset:
    case D::MaxByteOffsetId:
    case D::NoSignedWrap:
    case D::NoUnsignedWrap:
    case D::InputAttachmentIndex:
    case D::Patch:
    case D::Stream:
    case D::XfbBuffer:
    case D::XfbStride:
    case D::CounterBuffer:
    case D::UserSemantic:
    case D::UserTypeGOOGLE: return true;
    default: return false;
  }
}

void add(Context& c, Id target, uint32_t member, D kind, uint32_t value) {
  Entry& entry = c.entry(target);
  entry.decorations = c.arena.make(Decoration{entry.decorations, member, kind, value});
}

// The decoration's kind is at `position`, and its value follows.
void decorate(Context& c, Instruction in, uint32_t member, uint32_t position) {
  const D kind = in.as<D>(position);
  if (has_value(kind)) return add(c, in[1], member, kind, in[position + 1]);
  const Traits trait = trait_of(kind);
  if (trait == 0 && !changes_nothing(kind)) unsupported(kind);
  c.module.declared_traits |= trait;
  if (member == kAbsent) {
    c.entry(in[1]).traits |= trait;
  } else if (trait != 0) {
    add(c, in[1], member, kind, 0);
  }
}

void apply_group(Context& c, Id group, Id target, uint32_t member) {
  const Entry source = c.entry(group);
  for (const Decoration* d = source.decorations; d != nullptr; d = d->next) {
    c.spend(1);
    add(c, target, member, d->kind, d->value);
  }
  if (member == kAbsent) {
    c.entry(target).traits |= source.traits;
  } else {
    add(c, target, member, D::Max, source.traits);
  }
}

}  // namespace

void Placement::apply(const Decoration& decoration) {
  switch (decoration.kind) {
    case D::BuiltIn: builtin = static_cast<spv::BuiltIn>(decoration.value); break;
    case D::Location: location = decoration.value; break;
    case D::Component: component = decoration.value; break;
    case D::Index: blend_index = decoration.value; break;
    case D::Offset: offset = decoration.value; break;
    case D::MatrixStride: matrix_stride = decoration.value; break;
    case D::Max: traits |= decoration.value; break;  // All of a group's.
    default: traits |= trait_of(decoration.kind); break;
  }
}

bool read_decoration(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString: decorate(c, in, kAbsent, 2); break;
    case OpMemberDecorate:
    case OpMemberDecorateString: decorate(c, in, in[2], 3); break;
    case OpDecorationGroup: break;
    case OpGroupDecorate:
      for (uint32_t i = 2; i < in.size(); ++i) apply_group(c, in[1], in[i], kAbsent);
      break;
    case OpGroupMemberDecorate:
      for (uint32_t i = 2; i < in.size(); i += 2) apply_group(c, in[1], in[i], in[i + 1]);
      break;
    default: return false;
  }
  return true;
}

uint32_t find_decoration(Context& c, Id id, spv::Decoration kind) {
  for (const Decoration* d = c.entry(id).decorations; d != nullptr; d = d->next) {
    c.spend(1);
    if (d->kind == kind && d->member == kAbsent) return d->value;
  }
  return kAbsent;
}

Placement placement_of(Context& c, Id id) {
  const Entry& entry = c.entry(id);
  Placement placement{.traits = entry.traits};
  for (const Decoration* d = entry.decorations; d != nullptr; d = d->next) {
    c.spend(1);
    if (d->member == kAbsent) placement.apply(*d);
  }
  return placement;
}

}  // namespace vkgraft::spirv
