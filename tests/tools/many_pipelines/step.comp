#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint kNumber = 0;
layout(constant_id = 1) const bool kOddOneOut = false;
layout(binding = 0) buffer Data { uint value; };

void main() { value = kOddOneOut ? value ^ kNumber : value + kNumber; }
