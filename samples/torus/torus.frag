#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 place;
layout(location = 0) out vec4 colour;

const vec3 kToLight = normalize(vec3(-0.4, -0.7, -0.6));

void main() {
  // Checks, smoothed over one pixel.
  vec2 wave = abs(fract(place * vec2(12, 5)) - 0.5) - 0.25;
  vec2 side = clamp(wave / fwidth(place * vec2(6, 2.5)), -1.0, 1.0);
  vec3 paint = mix(vec3(0.8, 0.15, 0.05), vec3(0.9), 0.5 + 0.5 * side.x * side.y);

  vec3 n = normalize(normal);
  float shine = pow(max(dot(reflect(normalize(position), n), kToLight), 0.0), 40.0);
  colour = vec4(paint * (0.08 + 0.9 * max(dot(n, kToLight), 0.0)) + 0.6 * shine, 1);
}
