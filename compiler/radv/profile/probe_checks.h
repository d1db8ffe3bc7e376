#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/radv/profile/binary.h"
#include "compiler/radv/profile/chip.h"

// Judges a profile by the driver's binaries for shaders whose source is known.
namespace vkgraft::radv {

// A value that a shader's source fixes. It is not checked where the release has no such field or slot.
struct Expectation {
  static constexpr uint64_t kNotZero = UINT64_MAX;

  constexpr Expectation(Field field, uint64_t value = 1, uint8_t index = 0)
      : field(field), index(index), value(value) {}
  // The number of SGPRs that it takes.
  constexpr Expectation(UserData user_data, uint64_t sgprs = 1)
      : field(Field::shader_data), index(static_cast<uint8_t>(user_data)), value(sgprs) {}
  // The number of the parameter that holds it.
  constexpr Expectation(Varying varying, uint64_t parameter)
      : field(Field::out_param_offset), index(varying), value(parameter) {}

  Field field;
  uint8_t index;
  uint64_t value;
};

// What only the driver knows.
struct ProbeFindings {
  CardRegisters card;
  uint8_t vertex_wave_size = 64;
  uint8_t fragment_wave_size = 64;
  bool hardware_rounds_layers = false;
};

class ProbeChecker {
 public:
  ProbeChecker(const Profile& profile, const Chip& chip, bool units_are_masked);

  // Reads the expected values, then packs all that it read and demands the driver's header back, bit for bit. Returns
  // what is wrong, or nothing. The first binary of each stage also gives the findings: that of a compute shader must
  // be of one wave and sample an array, and that of a vertex shader must use no scratch.
  std::string check(std::string_view binary, HardwareStage stage, std::span<const Expectation> expectations);

  const ProbeFindings& findings() const { return findings_; }

 private:
  std::string learn(const HeaderReader& header, const Unpacked& shader);
  std::string check(const HeaderReader& header, const ShaderInfo& info, const Expectation& expectation) const;

  const Profile& profile_;
  const Chip& chip_;
  bool units_are_masked_;
  std::array<bool, 3> stages_seen_{};
  ProbeFindings findings_;
};

}  // namespace vkgraft::radv
