#version 450
layout(local_size_x = 4) in;
layout(constant_id = 7) const uint kAddend = 100;
layout(binding = 0) buffer Data { uint words[]; };

void main() { words[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x + kAddend; }
