#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint words[]; };
layout(set = 0, binding = 1) uniform texture2D picture;
layout(set = 1, binding = 0) uniform sampler outside;

void main() { words[0] = packUnorm4x8(textureLod(sampler2D(picture, outside), vec2(9), 0)); }
