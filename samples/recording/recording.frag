#version 450
layout(location = 0) out vec4 colour;

void main() { colour = gl_FragCoord / 32; }
