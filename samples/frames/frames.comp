#version 450
// Stirs each word of a buffer. No two pipelines have the same code.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint kPipeline = 0;
layout(constant_id = 1) const uint kRounds = 2;
layout(binding = 0) buffer Words { uint words[]; };

uint stir(uint x, uint round) {
  x += kPipeline * 7919u + round * 104729u + 12345u;
  return (x ^ x >> 13) * 8u + x / 4u + x;
}

void main() {
  uint x = words[gl_LocalInvocationID.x];
  for (uint round = 0; round < kRounds; ++round) x = stir(x, round);
  words[gl_LocalInvocationID.x] = x;
}
