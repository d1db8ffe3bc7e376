#include "tools/reflect/reflection.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <spirv_cross/spirv_cross.hpp>

#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

namespace cross = spirv_cross;
using Type = cross::SPIRType;

VkShaderStageFlagBits stage_of(spv::ExecutionModel model) {
  switch (model) {
    case spv::ExecutionModelVertex: return VK_SHADER_STAGE_VERTEX_BIT;
    case spv::ExecutionModelTessellationControl: return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case spv::ExecutionModelTessellationEvaluation: return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case spv::ExecutionModelGeometry: return VK_SHADER_STAGE_GEOMETRY_BIT;
    case spv::ExecutionModelFragment: return VK_SHADER_STAGE_FRAGMENT_BIT;
    case spv::ExecutionModelGLCompute: return VK_SHADER_STAGE_COMPUTE_BIT;
    default: return VK_SHADER_STAGE_ALL;
  }
}

Scalar scalar_of(const Type& type) {
  const auto bytes = static_cast<uint8_t>(std::max(type.width / 8, 1U));
  if (cross::type_is_floating_point(type)) return {Kind::floating, bytes};
  const bool is_signed = cross::type_is_integral(type) && type.basetype == cross::to_signed_basetype(type.width);
  return {is_signed ? Kind::signed_integer : Kind::unsigned_integer, bytes};
}

VkImageViewType view_type_of(const Type::ImageType& image) {
  switch (image.dim) {
    case spv::Dim1D: return image.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case spv::Dim3D: return VK_IMAGE_VIEW_TYPE_3D;
    case spv::DimCube: return image.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default: return image.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  }
}

VkFormat format_of(spv::ImageFormat format) {
  // In the order of SPIR-V's Image Format.
  static constexpr VkFormat kFormats[] = {VK_FORMAT_UNDEFINED,
                                          VK_FORMAT_R32G32B32A32_SFLOAT,
                                          VK_FORMAT_R16G16B16A16_SFLOAT,
                                          VK_FORMAT_R32_SFLOAT,
                                          VK_FORMAT_R8G8B8A8_UNORM,
                                          VK_FORMAT_R8G8B8A8_SNORM,
                                          VK_FORMAT_R32G32_SFLOAT,
                                          VK_FORMAT_R16G16_SFLOAT,
                                          VK_FORMAT_B10G11R11_UFLOAT_PACK32,
                                          VK_FORMAT_R16_SFLOAT,
                                          VK_FORMAT_R16G16B16A16_UNORM,
                                          VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                          VK_FORMAT_R16G16_UNORM,
                                          VK_FORMAT_R8G8_UNORM,
                                          VK_FORMAT_R16_UNORM,
                                          VK_FORMAT_R8_UNORM,
                                          VK_FORMAT_R16G16B16A16_SNORM,
                                          VK_FORMAT_R16G16_SNORM,
                                          VK_FORMAT_R8G8_SNORM,
                                          VK_FORMAT_R16_SNORM,
                                          VK_FORMAT_R8_SNORM,
                                          VK_FORMAT_R32G32B32A32_SINT,
                                          VK_FORMAT_R16G16B16A16_SINT,
                                          VK_FORMAT_R8G8B8A8_SINT,
                                          VK_FORMAT_R32_SINT,
                                          VK_FORMAT_R32G32_SINT,
                                          VK_FORMAT_R16G16_SINT,
                                          VK_FORMAT_R8G8_SINT,
                                          VK_FORMAT_R16_SINT,
                                          VK_FORMAT_R8_SINT,
                                          VK_FORMAT_R32G32B32A32_UINT,
                                          VK_FORMAT_R16G16B16A16_UINT,
                                          VK_FORMAT_R8G8B8A8_UINT,
                                          VK_FORMAT_R32_UINT,
                                          VK_FORMAT_A2B10G10R10_UINT_PACK32,
                                          VK_FORMAT_R32G32_UINT,
                                          VK_FORMAT_R16G16_UINT,
                                          VK_FORMAT_R8G8_UINT,
                                          VK_FORMAT_R16_UINT,
                                          VK_FORMAT_R8_UINT,
                                          VK_FORMAT_R64_UINT,
                                          VK_FORMAT_R64_SINT};
  return static_cast<size_t>(format) < std::size(kFormats) ? kFormats[format] : VK_FORMAT_UNDEFINED;
}

// Derived, since specialised array lengths and the use of comparison are among SPIRV-Cross's protected parts.
class Reflector : private cross::Compiler {
 public:
  explicit Reflector(std::span<const uint32_t> code) : Compiler(code.data(), code.size()) {}

  Reflection run(const std::string& name, VkShaderStageFlags stage, const VkSpecializationInfo* specialization) {
    choose_entry_point(name, stage);
    if (specialization) specialize(*specialization);
    build_function_control_flow_graphs_and_analyze();
    analyze_image_and_sampler_usage();
    update_active_builtins();
    add_resources(get_shader_resources(get_active_interface_variables()));
    add_interface(get_shader_resources());
    return std::move(out_);
  }

 private:
  struct MatrixLayout {
    uint32_t stride = 0;
    bool row_major = false;
  };

  void choose_entry_point(const std::string& name, VkShaderStageFlags stage) {
    for (const cross::EntryPoint& entry : get_entry_points_and_stages()) {
      if ((!name.empty() && entry.name != name) || (stage != 0 && stage_of(entry.execution_model) != stage)) continue;
      set_entry_point(entry.name, entry.execution_model);
      out_.entry_point = entry.name;
      out_.stage = stage_of(entry.execution_model);
      return;
    }
    throw Error("the module has no entry point" + (name.empty() ? "" : " named " + name));
  }

  void specialize(const VkSpecializationInfo& info) {
    for (const cross::SpecializationConstant& constant : get_specialization_constants()) {
      for (const VkSpecializationMapEntry& entry : std::span(info.pMapEntries, info.mapEntryCount)) {
        if (entry.constantID != constant.constant_id) continue;
        uint64_t& value = get_constant(constant.id).m.c[0].r[0].u64 = 0;
        std::memcpy(&value, static_cast<const char*>(info.pData) + entry.offset, std::min(entry.size, sizeof value));
      }
    }
  }

  // Of the outermost dimension. Zero for a run-time array.
  uint32_t length_of(const Type& type) const {
    return type.array_size_literal.back() ? type.array.back() : evaluate_constant_u32(type.array.back());
  }

  // A pointer's type repeats the dimensions of what it points to.
  bool is_pointer(const Type& type) const {
    return type.pointer && type.array.size() == get_type(type.parent_type).array.size();
  }

  void add_resources(const cross::ShaderResources& all) {
    const std::pair<const cross::SmallVector<cross::Resource>&, VkDescriptorType> lists[] = {
        {all.uniform_buffers, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
        {all.storage_buffers, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        {all.sampled_images, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
        {all.separate_images, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
        {all.separate_samplers, VK_DESCRIPTOR_TYPE_SAMPLER},
        {all.storage_images, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
        {all.subpass_inputs, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT},
        {all.acceleration_structures, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR}};
    for (const auto& [variables, type] : lists) {
      for (const cross::Resource& variable : variables) out_.resources.push_back(resource(variable, type));
    }
    for (const cross::Resource& variable : all.push_constant_buffers)
      out_.push_constants = block(variable.base_type_id);
  }

  Resource resource(const cross::Resource& variable, VkDescriptorType descriptor_type) {
    const Type& type = get_type(variable.type_id);
    Resource out{.name = variable.name,
                 .set = get_decoration(variable.id, spv::DecorationDescriptorSet),
                 .binding = get_decoration(variable.id, spv::DecorationBinding),
                 .type = descriptor_type,
                 .count = type.array.empty() ? 1 : length_of(type),
                 .compares = comparison_ids.count(variable.id) != 0};
    if (type.basetype == Type::Struct) {
      out.block = block(variable.base_type_id);
      out.writable = descriptor_type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER &&
                     !get_buffer_block_flags(variable.id).get(spv::DecorationNonWritable);
    } else if (type.basetype == Type::Image || type.basetype == Type::SampledImage) {
      const bool storage = descriptor_type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
      out.writable = storage && !has_decoration(variable.id, spv::DecorationNonWritable);
      out.image = {view_type_of(type.image), type.image.ms, scalar_of(get_type(type.image.type)),
                   format_of(type.image.format), get_decoration(variable.id, spv::DecorationInputAttachmentIndex)};
      if (type.image.dim == spv::DimBuffer) {
        out.type = storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
      }
    }
    return out;
  }

  Block block(uint32_t type_id) {
    Block out;
    flatten(type_id, 0, {}, out, out.fields);
    for (const Field& field : out.fields) out.size = std::max(out.size, field.offset + field.scalar.bytes);
    const Type& type = get_type(type_id);
    if (type.member_types.empty()) return out;
    const Type& first = get_type(type.member_types.front());
    const bool registers =
        type.member_types.size() == 1 && first.basetype == Type::Float && first.vecsize == 4 && first.columns == 1;
    out.plain_words = !first.array.empty() && (first.basetype == Type::UInt || registers);
    return out;
  }

  uint32_t pointee(uint32_t type_id) {
    const auto [entry, is_new] = pointee_indexes_.emplace(type_id, out_.pointees.size());
    if (is_new) {
      out_.pointees.emplace_back();
      Block described = block(type_id);
      out_.pointees[entry->second] = std::move(described);
    }
    return entry->second;
  }

  void flatten(uint32_t type_id, uint32_t offset, MatrixLayout matrix, Block& out, std::vector<Field>& fields) {
    const Type& type = get_type(type_id);
    if (offset >= kLargestBlock) return;
    if (is_pointer(type)) {
      fields.push_back({offset, {Kind::pointer, sizeof(uint64_t)}, pointee(type.parent_type)});
    } else if (!type.array.empty()) {
      flatten_array(type_id, offset, matrix, out, fields);
    } else if (type.basetype == Type::Struct) {
      for (uint32_t i = 0; i < type.member_types.size(); ++i) {
        const bool has_matrix = has_member_decoration(type.self, i, spv::DecorationMatrixStride);
        const MatrixLayout layout{has_matrix ? type_struct_member_matrix_stride(type, i) : 0,
                                  has_member_decoration(type.self, i, spv::DecorationRowMajor)};
        flatten(type.member_types[i], offset + type_struct_member_offset(type, i), layout, out, fields);
      }
    } else {
      const Scalar scalar = scalar_of(type);
      const bool transposed = matrix.row_major && type.columns > 1;
      for (uint32_t line = 0; line < (transposed ? type.vecsize : type.columns); ++line) {
        for (uint32_t i = 0; i < (transposed ? type.columns : type.vecsize); ++i) {
          fields.push_back({offset + line * matrix.stride + i * scalar.bytes, scalar});
        }
      }
    }
  }

  void flatten_array(uint32_t type_id, uint32_t offset, MatrixLayout matrix, Block& out, std::vector<Field>& fields) {
    const Type& type = get_type(type_id);
    const uint32_t stride = std::max(get_decoration(type_id, spv::DecorationArrayStride), 1U);
    const uint32_t length = length_of(type);
    if (length == 0) {
      out.stride = stride;
      flatten(type.parent_type, offset, matrix, out, out.repeated);
    }
    for (uint32_t i = 0; i < length && uint64_t{i} * stride < kLargestBlock; ++i) {
      flatten(type.parent_type, offset + i * stride, matrix, out, fields);
    }
  }

  void add_interface(const cross::ShaderResources& all) {
    if (out_.stage == VK_SHADER_STAGE_VERTEX_BIT) out_.inputs = varyings(all.stage_inputs);
    if (out_.stage == VK_SHADER_STAGE_FRAGMENT_BIT) out_.outputs = varyings(all.stage_outputs);
    out_.writes_depth = has_active_builtin(spv::BuiltInFragDepth, spv::StorageClassOutput);
    out_.writes_stencil = has_active_builtin(spv::BuiltInFragStencilRefEXT, spv::StorageClassOutput);
    out_.invariant_position = is_position_invariant();
    const auto& capabilities = get_declared_capabilities();
    out_.reads_clock = std::count(capabilities.begin(), capabilities.end(), spv::CapabilityShaderClockKHR) > 0;
    if (out_.stage != VK_SHADER_STAGE_COMPUTE_BIT) return;
    cross::SpecializationConstant sizes[3];
    get_work_group_size_specialization_constants(sizes[0], sizes[1], sizes[2]);
    for (uint32_t i = 0; i < 3; ++i) {
      const uint32_t size = sizes[i].id ? evaluate_constant_u32(sizes[i].id)
                                        : get_execution_mode_argument(spv::ExecutionModeLocalSize, i);
      out_.workgroup_size *= std::max(size, 1U);
    }
  }

  std::vector<Varying> varyings(const cross::SmallVector<cross::Resource>& variables) const {
    std::vector<Varying> out;
    for (const cross::Resource& variable : variables) {
      const Type& type = get_type(variable.type_id);
      const Scalar scalar = scalar_of(type);
      const uint32_t components = get_decoration(variable.id, spv::DecorationComponent) + type.vecsize;
      const uint32_t locations_each = scalar.bytes * components > 16 ? 2 : 1;
      const uint32_t count = type.columns * (type.array.empty() ? 1 : length_of(type));
      for (uint32_t i = 0; i < count; ++i) {
        const Varying varying{get_decoration(variable.id, spv::DecorationLocation) + i * locations_each, scalar,
                              components, get_decoration(variable.id, spv::DecorationIndex)};
        const auto shared = std::find_if(out.begin(), out.end(), [&](const Varying& other) {
          return other.location == varying.location && other.blend_index == varying.blend_index;
        });
        if (shared == out.end()) {
          out.push_back(varying);
        } else {
          shared->components = std::max(shared->components, components);
        }
      }
    }
    return out;
  }

  Reflection out_;
  std::map<uint32_t, uint32_t> pointee_indexes_;
};

}  // namespace

Reflection reflect(std::span<const uint32_t> code, const std::string& entry_point, VkShaderStageFlags stage,
                   const VkSpecializationInfo* specialization) {
  try {
    return Reflector(code).run(entry_point, stage, specialization);
  } catch (const cross::CompilerError& error) {
    throw Error(std::string("SPIRV-Cross cannot read the module: ") + error.what());
  }
}

}  // namespace vkgraft::tools
