#version 450
layout(local_size_x = 1) in;
layout(constant_id = 7) const uint kQuarters = 3;
layout(binding = 0) buffer Data { float values[]; };

// Inexact, so that the result of folding depends on the host's rounding mode.
void main() { values[0] = 16777216.0 + float(kQuarters) * 0.25; }
