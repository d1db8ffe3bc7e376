#version 450
// Each of the variants that layer/driver/probe_table.cpp lists is this file with the variant's name defined.
#extension GL_KHR_shader_subgroup_shuffle : enable

layout(push_constant) uniform Constants { uint unused; uint step; uint table[6]; };
layout(set = 1, binding = 0) buffer Data { uint words[]; };

#if defined(plain)
// One wave, whatever its size.
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(set = 1, binding = 1) uniform sampler2DArray layers;
shared uint passed[256];

void main() {
  passed[gl_LocalInvocationID.y] = gl_WorkGroupID.z + gl_NumWorkGroups.x;
  barrier();
  words[0] = floatBitsToUint(textureLod(layers, vec3(uintBitsToFloat(passed[step])), 0).x);
}

#elif defined(waves)
layout(local_size_x = 256) in;

void main() {
  words[gl_SubgroupID] = subgroupShuffle(words[gl_LocalInvocationID.x], words[gl_SubgroupInvocationID]);
}

#elif defined(dynamic_buffer)
layout(local_size_x = 128) in;
layout(set = 0, binding = 2) uniform Moved { uint moved; };

void main() { words[gl_WorkGroupID.x] = moved; }

#elif defined(many_sets)
layout(local_size_x = 64) in;
#define SET(n) layout(set = n, binding = 0) buffer Data##n { uint word##n; };
SET(0) SET(2) SET(3) SET(4) SET(5) SET(6) SET(7) SET(8) SET(9) SET(10) SET(11) SET(12) SET(13) SET(14) SET(15)

void main() {
  words[0] = table[word0] + word2 + word3 + word4 + word5 + word6 + word7 + word8 + word9 + word10 + word11 + word12 +
             word13 + word14 + word15;
}
#endif
