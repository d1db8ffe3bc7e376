#version 450
layout(push_constant) uniform Object { uint number; };

void main() { gl_Position = vec4(gl_VertexIndex % 2, gl_VertexIndex % 3, float(number) / 4096, 1); }
