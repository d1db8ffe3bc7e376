#version 450

layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 tint;  // One for each tile.
layout(push_constant) uniform Constants { float size; float turn; };

layout(location = 0) out vec2 place;
layout(location = 1) flat out vec4 tile_tint;

void main() {
  float angle = turn * float(gl_InstanceIndex);
  vec2 centre = vec2(gl_InstanceIndex % 2, gl_InstanceIndex / 2) - 0.5;
  gl_Position = vec4(centre + size * mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * corner, 0, 1);
  gl_ClipDistance[0] = 1.5 - corner.x - corner.y;  // Cuts off one corner.
  place = corner;
  tile_tint = tint;
}
