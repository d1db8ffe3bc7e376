#version 450
layout(set = 1, binding = 0) uniform Paint { uint packed_colour; };
layout(location = 0) out vec4 colour;

void main() { colour = unpackUnorm4x8(packed_colour); }
