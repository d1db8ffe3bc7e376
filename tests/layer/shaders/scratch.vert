#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out float red;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[5]; float gl_CullDistance[1]; };

void main() {
  float table[600];
  for (int i = 0; i < gl_InstanceIndex; ++i) table[i] = corner.x * i;
  gl_Position = vec4(corner, 0, 1);
  for (int i = 0; i < 5; ++i) gl_ClipDistance[i] = corner.y;
  gl_CullDistance[0] = corner.x;
  red = table[gl_VertexIndex];
}
