#include "tests/compiler/audit/audit.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <set>
#include <stdexcept>

#include "compiler/backend/final/check.h"
#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"
#include "compiler/isa/statistics.h"
#include "compiler/radv/lower.h"
#include "compiler/radv/profile/chip.h"
#include "tests/compiler/audit/llvm_mc.h"
#include "tests/support/files.h"

namespace vkgraft::test {
namespace {

using isa::Decoded;
using isa::Opcode;

std::vector<Decoded> decoded(const DumpedShader& shader) {
  return isa::decode_all(shader.binary.instructions(), shader.binary.info.wave_size, shader.chip.generation);
}

std::string place_of(const DumpedShader& shader, const Decoded& one) {
  return shader.name + ", byte " + std::to_string(one.offset * 4) + ": " +
         isa::to_string(one.instruction, shader.chip.generation);
}

std::string check(const DumpedShader& shader, std::span<const uint32_t> code) {
  const radv::ShaderInfo& info = shader.binary.info;
  return backend::check_waits_and_hazards({code, info.wave_size, shader.chip.generation, radv::kFirstPrologVgpr,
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

// ACO counts before its assembler aligns loops. The s_nop before a message is no padding.
size_t padding_in(const std::vector<Decoded>& code) {
  size_t count = 0;
  for (size_t i = 0; i + 1 < code.size(); ++i) {
    const Opcode opcode = code[i].instruction.opcode;
    count += opcode == Opcode::s_inst_prefetch ||
             (opcode == Opcode::s_nop && code[i + 1].instruction.opcode != Opcode::s_sendmsg);
  }
  return count;
}

// Each of these gives the instruction without its wait, or unchanged.
isa::Instruction without_memory_wait(isa::Instruction in) {
  in.modifiers.wait_exp = isa::WaitCounts::kMaxExp;
  return in.opcode == Opcode::s_waitcnt ? isa::make(Opcode::s_nop) : in;
}

isa::Instruction without_hazard_wait(isa::Instruction in) {
  in.modifiers.wait_vdst = isa::Dependencies::kMaxVectorResults;
  return in.opcode == Opcode::s_waitcnt_depctr || in.opcode == Opcode::v_nop ? isa::make(Opcode::s_nop) : in;
}

// Whether a barrier, an invalidation of caches or the jump to an epilog comes before the next access to memory.
bool leads_to_other_code(std::span<const Decoded> rest) {
  const auto next = std::find_if(rest.begin(), rest.end(), [](const Decoded& one) {
    const isa::OpcodeInfo& row = one.instruction.info();
    return row.cost == isa::CostClass::barrier || one.instruction.opcode == Opcode::s_setpc_b64 ||
           row.format == isa::Format::smem || row.format >= isa::Format::ds;
  });
  return next != rest.end() && (next->instruction.source_count == 0 || next->instruction.opcode == Opcode::s_setpc_b64);
}

RemovedWaits remove_waits(const std::vector<DumpedShader>& shaders,
                          isa::Instruction (*without_wait)(isa::Instruction)) {
  constexpr size_t kPerShader = 4;
  RemovedWaits result;
  for (const DumpedShader& shader : shaders) {
    const size_t limit = result.tried + kPerShader;
    const std::vector<Decoded> all = decoded(shader);
    for (auto one = all.begin(); one != all.end() && result.tried < limit; ++one) {
      const isa::Instruction changed = without_wait(one->instruction);
      if (changed == one->instruction) continue;
      std::vector<uint32_t> code(shader.binary.instructions().begin(), shader.binary.instructions().end());
      isa::encode(changed, &code[one->offset], shader.chip.generation);
      ++result.tried;
      if (!check(shader, code).empty()) continue;
      if (leads_to_other_code({one, all.end()})) {
        ++result.for_others;
      } else {
        result.missed.push_back(place_of(shader, *one));
      }
    }
  }
  return result;
}

}  // namespace

std::vector<DumpedShader> read_dump(const std::string& folder, const std::string& gpu, const std::string& mesa) {
  std::string chip_name = gpu;
  for (char& letter : chip_name) letter = static_cast<char>(std::toupper(letter));
  const radv::Chip* chip = radv::find_chip(chip_name);
  const radv::Profile* profile = radv::find_profile(std::stoul(mesa), std::stoul(mesa.substr(mesa.find('.') + 1)));
  if (chip == nullptr || profile == nullptr) throw std::runtime_error("no " + gpu + " with Mesa " + mesa + " is known");
  // Later releases keep twelve words of other figures first.
  const size_t statistics = profile->header_size + (mesa == "25.0" ? 0 : 12 * sizeof(uint32_t));
  std::vector<DumpedShader> shaders;
  std::set<std::vector<uint32_t>> seen;
  for (const std::string& path : find_files(folder, ".radv")) {
    const std::string bytes = read_file(path);
    const std::optional<radv::Unpacked> binary = radv::unpack(*profile, bytes);
    if (!binary) throw std::runtime_error(path + " is no binary of this release of Mesa");
    if (!seen.insert(binary->code).second) continue;
    DumpedShader& shader = shaders.emplace_back(DumpedShader{tools::file_name(path), *binary, chip->for_isa()});
    if (bytes.size() >= statistics + sizeof(DriverStatistics) + binary->code.size() * sizeof(uint32_t)) {
      std::memcpy(&shader.driver_statistics.emplace(), &bytes[statistics], sizeof(DriverStatistics));
    }
  }
  return shaders;
}

std::vector<std::string> unknown_instructions(const std::vector<DumpedShader>& shaders) {
  std::vector<std::string> faults;
  for (const DumpedShader& shader : shaders) {
    for (const Decoded& one : decoded(shader)) {
      if (!one.is_valid()) faults.push_back(place_of(shader, one));
    }
  }
  return faults;
}

std::vector<std::string> differences_from_llvm(const std::vector<DumpedShader>& shaders) {
  if (shaders.empty()) return {};
  std::vector<std::string> differences;
  for (const unsigned wave_size : {32U, 64U}) {
    std::vector<uint32_t> code;
    for (const DumpedShader& shader : shaders) {
      const std::span<const uint32_t> words = shader.binary.instructions();
      if (shader.binary.info.wave_size == wave_size) code.insert(code.end(), words.begin(), words.end());
    }
    for (std::string& line : differences_from_llvm(code, wave_size, shaders[0].chip.generation))
      differences.push_back(std::move(line));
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

RemovedWaits remove_memory_waits(const std::vector<DumpedShader>& shaders) {
  return remove_waits(shaders, without_memory_wait);
}

RemovedWaits remove_hazard_waits(const std::vector<DumpedShader>& shaders) {
  return remove_waits(shaders, without_hazard_wait);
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
                                                    .prolog_vgprs = radv::prolog_vgprs(info.vertex),
                                                    .chip = shader.chip});
    const std::vector<Decoded> code = decoded(shader);
    ++result.shaders;
    result.equal_instructions += ours.instructions - padding_in(code) == theirs.instructions;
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

}  // namespace vkgraft::test
