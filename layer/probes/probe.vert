#version 450
// Drawn as points, so that the driver adds no culling and uses passthrough mode, as vkgraft does.
layout(location = 2) in vec4 position;
layout(location = 0) out vec4 smooth_value;
layout(location = 1) flat out int flat_value;

void main() {
  gl_Position = position;
  gl_PointSize = position.x;
  smooth_value = position;
  flat_value = gl_InstanceIndex;
}
