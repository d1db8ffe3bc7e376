#version 450
// Each of the variants that layer/driver/probe_table.cpp lists is this file with the variant's name defined.
#if defined(draw_index)
#extension GL_ARB_shader_draw_parameters : require
#elif defined(layer) || defined(viewport)
#extension GL_ARB_shader_viewport_layer_array : require
#elif defined(view)
#extension GL_EXT_multiview : require
#elif defined(shading_rate)
#extension GL_EXT_fragment_shading_rate : require
#elif defined(halves)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

layout(location = 2) in vec4 position;
layout(location = 0) out vec4 smooth_value;
layout(location = 1) flat out int flat_value;
#if defined(halves)
layout(location = 2) out float16_t half_value;
#elif defined(dynamic_buffer)
layout(set = 0, binding = 2) uniform Moved { int moved; };
#endif

void main() {
#if defined(no_inputs)
  const vec4 position = vec4(gl_VertexIndex);
  flat_value = gl_VertexIndex;
#else
  flat_value = gl_InstanceIndex;
#endif
  gl_Position = position;
  gl_PointSize = position.x;
  smooth_value = position;
#if defined(scratch)
  float table[300];
  for (int i = 0; i < gl_InstanceIndex; ++i) table[i] = float(i);
  gl_Position.x = table[gl_VertexIndex];
#elif defined(draw_index)
  flat_value = gl_DrawIDARB + gl_BaseInstanceARB;
#elif defined(clip)
  gl_ClipDistance[0] = gl_ClipDistance[1] = gl_ClipDistance[2] = gl_ClipDistance[3] = position.y;
  gl_ClipDistance[4] = position.z;
#elif defined(cull)
  gl_CullDistance[0] = position.y;
#elif defined(layer)
  gl_Layer = gl_VertexIndex;
#elif defined(viewport)
  gl_ViewportIndex = gl_VertexIndex;
#elif defined(view)
  flat_value += gl_ViewIndex;
#elif defined(shading_rate)
  gl_PrimitiveShadingRateEXT = gl_VertexIndex;
#elif defined(halves)
  half_value = float16_t(position.x * position.y);
#elif defined(dynamic_buffer)
  flat_value += moved;
#endif
}
