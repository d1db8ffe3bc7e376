#version 450
layout(location = 0) sample in float red;
layout(location = 0) out vec4 colour;
layout(binding = 0) buffer Data { uint words[]; };

void main() {
  colour = vec4(red);
  words[gl_PrimitiveID] = 1;
  gl_SampleMask[0] = gl_SampleMaskIn[0] & 1;
}
