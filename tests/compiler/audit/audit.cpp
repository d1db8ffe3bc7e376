#include "tests/compiler/audit/audit.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "compiler/backend/final/check.h"
#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/statistics.h"
#include "compiler/radv/lower.h"
#include "tests/compiler/audit/llvm_mc.h"
#include "tests/support/files.h"

namespace vkgraft::test {
namespace {

using isa::Decoded;
using isa::Opcode;

std::vector<Decoded> decoded(const DumpedShader& shader) {
  return isa::decode_all(shader.binary.instructions(), shader.binary.info.wave_size);
}

std::string check(const DumpedShader& shader, std::span<const uint32_t> code) {
  const radv::ShaderInfo& info = shader.binary.info;
  return backend::check_waits_and_hazards({code, info.wave_size, radv::kFirstPrologVgpr,
                                           radv::prolog_vgprs(info.vertex), shader.driver_statistics.has_value()});
}

// Equal values share the mean of their ranks.
std::vector<double> ranks(const std::vector<uint32_t>& values) {
  std::vector<uint32_t> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> result;
  result.reserve(values.size());
  for (const uint32_t value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    result.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin()) - 1) / 2);
  }
  return result;
}

struct Pairs {
  std::vector<uint32_t> ours, theirs;

  void add(uint32_t our, uint32_t their) {
    ours.push_back(our);
    theirs.push_back(their);
  }

  double rank_correlation() const {
    const std::vector<double> a = ranks(ours), b = ranks(theirs);
    const double mean = (static_cast<double>(a.size()) - 1) / 2;
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < a.size(); ++i) {
      ab += (a[i] - mean) * (b[i] - mean);
      aa += (a[i] - mean) * (a[i] - mean);
      bb += (b[i] - mean) * (b[i] - mean);
    }
    return ab / std::sqrt(aa * bb);
  }
};

// ACO counts before its assembler aligns loops.
bool is_padding(const Decoded& one) {
  return one.instruction.opcode == Opcode::s_nop || one.instruction.opcode == Opcode::s_inst_prefetch;
}

void add_forms(const isa::Instruction& in, std::set<std::string>& forms) {
  const isa::Modifiers& mods = in.modifiers;
  const bool is_packed = in.encoding == isa::Format::vop3p && !isa::is_mixed_precision(in.opcode);
  const unsigned plain_halves = (1U << std::min<unsigned>(in.source_count, 3)) - 1;
  const std::pair<bool, const char*> features[] = {
      {true, ""},
      {mods.neg != 0, " neg"},
      {mods.neg_hi != 0, " neg_hi"},
      {mods.abs != 0, " abs"},
      {mods.clamp, " clamp"},
      {mods.omod != isa::Omod::none, " omod"},
      {mods.opsel != 0, " op_sel"},
      {(mods.opsel_hi & plain_halves) != (is_packed ? plain_halves : 0), " op_sel_hi"},
      {mods.extension == isa::Extension::dpp16, " dpp16"},
      {mods.extension == isa::Extension::dpp8, " dpp8"},
      {mods.extension == isa::Extension::sdwa, " sdwa"},
      {mods.a16, " a16"},
      {mods.d16, " d16"},
      {mods.tfe, " tfe"},
      {mods.gds, " gds"},
  };
  for (const auto& [is_present, suffix] : features) {
    if (is_present) forms.insert(std::string(isa::name(in.opcode)) + suffix);
  }
}

}  // namespace

std::vector<DumpedShader> read_dump(const std::string& folder) {
  const radv::Profile& profile = *radv::find_profile(25, 0);
  std::vector<DumpedShader> shaders;
  std::set<std::vector<uint32_t>> seen;
  for (const std::string& path : find_files(folder, ".radv")) {
    const std::string bytes = read_file(path);
    const std::optional<radv::Unpacked> binary = radv::unpack(profile, bytes);
    if (!binary) throw std::runtime_error(path + " is no binary of Mesa 25.0");
    if (!seen.insert(binary->code).second) continue;
    DumpedShader& shader = shaders.emplace_back(DumpedShader{tools::file_name(path), *binary});
    if (bytes.size() >= profile.header_size + sizeof(DriverStatistics) + binary->code.size() * sizeof(uint32_t)) {
      std::memcpy(&shader.driver_statistics.emplace(), &bytes[profile.header_size], sizeof(DriverStatistics));
    }
  }
  return shaders;
}

std::vector<std::string> unknown_instructions(const std::vector<DumpedShader>& shaders) {
  std::vector<std::string> faults;
  for (const DumpedShader& shader : shaders) {
    for (const Decoded& one : decoded(shader)) {
      if (!one.is_valid()) faults.push_back(shader.name + ": byte " + std::to_string(one.offset * 4));
    }
  }
  return faults;
}

std::vector<std::string> differences_from_llvm(const std::vector<DumpedShader>& shaders) {
  std::vector<std::string> differences;
  for (const unsigned wave_size : {32U, 64U}) {
    std::vector<uint32_t> code;
    for (const DumpedShader& shader : shaders) {
      const std::span<const uint32_t> words = shader.binary.instructions();
      if (shader.binary.info.wave_size == wave_size) code.insert(code.end(), words.begin(), words.end());
    }
    for (std::string& line : differences_from_llvm(code, wave_size)) differences.push_back(std::move(line));
  }
  return differences;
}

std::vector<std::string> wait_and_hazard_faults(const std::vector<DumpedShader>& shaders) {
  std::vector<std::string> faults;
  for (const DumpedShader& shader : shaders) {
    const std::string fault = check(shader, shader.binary.instructions());
    if (!fault.empty()) faults.push_back(shader.name + ": " + fault);
  }
  return faults;
}

RemovedWaits remove_waits(const std::vector<DumpedShader>& shaders) {
  constexpr size_t kPerShader = 4;
  RemovedWaits result;
  for (const DumpedShader& shader : shaders) {
    const size_t limit = result.tried + kPerShader;
    for (const Decoded& one : decoded(shader)) {
      if (one.instruction.opcode != Opcode::s_waitcnt || result.tried == limit) continue;
      std::vector<uint32_t> code(shader.binary.instructions().begin(), shader.binary.instructions().end());
      isa::encode(isa::make(Opcode::s_nop), &code[one.offset]);
      ++result.tried;
      result.rejected += check(shader, code).empty() ? 0 : 1;
    }
  }
  return result;
}

ModelAgreement compare_model(const std::vector<DumpedShader>& shaders) {
  ModelAgreement result;
  Pairs copies, latency, inv_throughput;
  for (const DumpedShader& shader : shaders) {
    if (!shader.driver_statistics) continue;
    const DriverStatistics& theirs = *shader.driver_statistics;
    const radv::ShaderInfo& info = shader.binary.info;
    const isa::Statistics ours =
        isa::measure(shader.binary.instructions(), {.wave_size = info.wave_size,
                                                    .vgprs = info.resources.vgprs,
                                                    .lds_bytes = info.resources.lds_bytes,
                                                    .workgroup_size = shader.binary.workgroup_threads,
                                                    .fragment_inputs = info.pixel.attribute_count,
                                                    .wgp_mode = info.resources.wgp_mode,
                                                    .prolog_vgprs = radv::prolog_vgprs(info.vertex)});
    const std::vector<Decoded> code = decoded(shader);
    ++result.shaders;
    result.equal_instructions +=
        ours.instructions - std::count_if(code.begin(), code.end(), is_padding) == theirs.instructions;
    result.equal_branches += ours.branches == theirs.branches;
    copies.add(ours.copies, theirs.copies);
    latency.add(ours.latency, theirs.latency);
    inv_throughput.add(ours.inv_throughput, theirs.inv_throughput);
  }
  result.copies = copies.rank_correlation();
  result.latency = latency.rank_correlation();
  result.inv_throughput = inv_throughput.rank_correlation();
  return result;
}

std::set<std::string> forms_in(const std::vector<DumpedShader>& shaders) {
  std::set<std::string> forms;
  for (const DumpedShader& shader : shaders) {
    for (const Decoded& one : decoded(shader)) add_forms(one.instruction, forms);
  }
  return forms;
}

}  // namespace vkgraft::test
