#version 450
layout(constant_id = 7) const uint kGreen = 2;
layout(location = 0) in float red;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(red, float(kGreen) / 255, 0, 1); }
