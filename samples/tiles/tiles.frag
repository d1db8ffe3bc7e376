#version 450

layout(location = 0) in vec2 place;
layout(location = 1) flat in vec4 tint;
layout(binding = 0) uniform Shape { float hole; };
layout(binding = 1) uniform sampler2DArray patterns;
layout(location = 0) out vec4 colour;

void main() {
  colour = tint * texture(patterns, vec3(0.5 + 0.5 * place, place.x < 0 ? 0.25 : 0.75));
  if (length(place) < hole) discard;
}
