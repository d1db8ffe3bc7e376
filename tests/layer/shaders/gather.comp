#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint words[]; };
layout(set = 1, binding = 1) uniform First { uint first; };
layout(set = 1, binding = 4) uniform Second { uint second; };
layout(push_constant) uniform Constants { uint pushed; };

void main() {
  words[0] = first;
  words[1] = second;
  words[2] = pushed;
}
