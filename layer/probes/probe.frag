#version 450
layout(location = 0) in vec4 smooth_value;
layout(location = 1) flat in int flat_value;
layout(location = 0) out vec4 colour;
layout(depth_greater) out float gl_FragDepth;

void main() {
  if (flat_value == 0) discard;
  colour = smooth_value;
  gl_FragDepth = gl_PointCoord.x;
}
