#version 460

// Counts the Collatz steps of each number, then turns the counts into running totals within the workgroup.

layout(local_size_x = 256) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };

shared uint totals[gl_WorkGroupSize.x];

uint collatz_steps(uint number) {
  uint steps = 0;
  for (; number != 1; ++steps) number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  return steps;
}

void main() {
  const uint self = gl_LocalInvocationIndex;
  uint total = collatz_steps(numbers[gl_GlobalInvocationID.x]);
  for (uint distance = 1; distance < gl_WorkGroupSize.x; distance *= 2) {
    totals[self] = total;
    barrier();
    if (self >= distance) total += totals[self - distance];
    barrier();
  }
  numbers[gl_GlobalInvocationID.x] = total;
}
