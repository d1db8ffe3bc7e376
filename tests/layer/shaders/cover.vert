#version 450
layout(constant_id = 7) const uint kRed = 1;
layout(location = 0) in vec2 corner;
layout(location = 0) out float red;

void main() {
  gl_Position = vec4(corner, 0, 1);
  red = float(kRed) / 255;
}
