#version 450
// Each of the variants that layer/driver/probe_table.cpp lists is this file with the variant's name defined.
#if defined(stencil)
#extension GL_ARB_shader_stencil_export : require
#elif defined(post_depth)
#extension GL_ARB_post_depth_coverage : require
#elif defined(shading_rate)
#extension GL_EXT_fragment_shading_rate : require
#elif defined(per_vertex)
#extension GL_EXT_fragment_shader_barycentric : require
#elif defined(halves)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

#if defined(per_vertex)
layout(location = 0) pervertexEXT in vec4 vertex_values[];
#else
layout(location = 0) in vec4 smooth_value;
#endif
layout(location = 1) flat in int flat_value;
layout(location = 0) out vec4 colour;

#if defined(plain)
layout(depth_greater) out float gl_FragDepth;
#elif defined(depth)
layout(depth_less) out float gl_FragDepth;
#elif defined(early)
layout(early_fragment_tests) in;
#elif defined(post_depth)
layout(post_depth_coverage) in;
#elif defined(store)
layout(set = 1, binding = 0) buffer Data { uint word; };
#elif defined(attachment)
layout(input_attachment_index = 0, set = 0, binding = 3) uniform subpassInput earlier;
#elif defined(dual_source)
layout(location = 0, index = 1) out vec4 second_colour;
#elif defined(halves)
layout(location = 2) in float16_t half_value;
#endif

void main() {
  colour = vec4(flat_value);
#if defined(plain)
  if (flat_value == 0) discard;
  colour = smooth_value;
  gl_FragDepth = gl_PointCoord.x;
#elif defined(kill)
  if (flat_value == 0) discard;
#elif defined(depth)
  gl_FragDepth = smooth_value.x;
#elif defined(mask_out)
  gl_SampleMask[0] = flat_value;
#elif defined(mask_in)
  colour.x = float(gl_SampleMaskIn[0]);
#elif defined(stencil)
  gl_FragStencilRefARB = flat_value;
#elif defined(store)
  word = 1;
#elif defined(attachment)
  colour += subpassLoad(earlier);
#elif defined(sample_id)
  colour.x = float(gl_SampleID);
#elif defined(at_sample)
  colour = interpolateAtSample(smooth_value, flat_value);
#elif defined(dual_source)
  second_colour = smooth_value;
#elif defined(clip)
  colour.x = gl_ClipDistance[0] + gl_ClipDistance[4];
#elif defined(primitive)
  colour.x = float(gl_PrimitiveID);
#elif defined(viewport)
  colour.x = float(gl_ViewportIndex);
#elif defined(shading_rate)
  colour.x = float(gl_ShadingRateEXT);
#elif defined(per_vertex)
  colour += vertex_values[1] + gl_BaryCoordEXT.y;
#elif defined(halves)
  colour += float(half_value);
#endif
}
