#version 450

// Each instance is one ring of the torus, drawn as a strip of kSides quads.
const int kRings = 64, kSides = 32;
const float kTurn = 6.2831853, kTilt = 1.0, kTube = 0.4, kDistance = 4.0;

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 place;

void main() {
  place = vec2(gl_InstanceIndex + gl_VertexIndex % 2, gl_VertexIndex / 2) / vec2(kRings, kSides);
  vec2 angle = fract(place) * kTurn;
  vec3 centre = vec3(cos(angle.x), sin(angle.x), 0);
  vec3 outward = centre * cos(angle.y) + vec3(0, 0, sin(angle.y));
  mat3 tilt = mat3(1, 0, 0, 0, cos(kTilt), -sin(kTilt), 0, sin(kTilt), cos(kTilt));
  normal = tilt * outward;
  position = tilt * (centre + kTube * outward) + vec3(0, 0, kDistance);
  gl_Position = vec4(position.xy * 2.4, position.z - 1.0, position.z);
}
