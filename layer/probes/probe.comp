#version 450
// One wave, whatever its size. compiler/radv/profile/probe_checks.cpp knows what the driver must report for it.
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(push_constant) uniform Constants { uint unused; uint step; };
layout(set = 1, binding = 0) buffer Data { uint words[]; };
shared uint passed[256];

void main() {
  passed[gl_LocalInvocationID.y] = gl_WorkGroupID.z + gl_NumWorkGroups.x;
  barrier();
  words[0] = passed[step];
}
