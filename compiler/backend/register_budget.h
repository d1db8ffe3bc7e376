#pragma once

#include <algorithm>

#include "compiler/backend/backend.h"

namespace vkgraft::backend {

// How vector registers limit the waves on a SIMD.
class RegisterBudget {
 public:
  RegisterBudget(const ir::ShaderFacts& facts, const Options& options, unsigned shared_vgprs = 0)
      : file_((options.large_register_file ? kLargeFileDwords : kFileDwords) / facts.wave_size),
        granule_(file_ / kGranulesInFile),
        shared_(shared_vgprs) {
    const unsigned threads = facts.invocations();
    const unsigned simds = options.workgroup_spans_two_cus ? 4 : 2;
    const unsigned waves = (threads + facts.wave_size - 1) / facts.wave_size;
    fewest_waves_ = std::max((waves + simds - 1) / simds, 1U);
    if (facts.shared_bytes != 0) {
      const unsigned workgroups = std::max(kSharedBytesPerSimd * simds / facts.shared_bytes, 1U);
      most_waves_ = std::clamp((workgroups * waves + simds - 1) / simds, fewest_waves_, kMaxWaves);
    }
  }

  // With more, a workgroup would never start.
  unsigned limit() const { return for_waves(fewest_waves_); }

  unsigned round_to_granule(unsigned needed) const {
    return std::max((needed + granule_ - 1) / granule_, 1U) * granule_;
  }

  // The most registers that allow as many waves as `needed` do.
  unsigned round_up(unsigned needed) const { return for_waves(waves(needed)); }

  unsigned waves(unsigned needed) const {
    return std::clamp(file_ / round_to_granule(needed + shared_), fewest_waves_, most_waves_);
  }

 private:
  static constexpr unsigned kFileDwords = 32 * 1024;
  static constexpr unsigned kLargeFileDwords = 48 * 1024;
  static constexpr unsigned kGranulesInFile = 64;
  static constexpr unsigned kSharedBytesPerSimd = 32 * 1024;
  static constexpr unsigned kMaxWaves = 16;
  static constexpr unsigned kAddressable = 256;

  unsigned for_waves(unsigned waves) const {
    return std::min(file_ / waves / granule_ * granule_, kAddressable) - shared_;
  }

  unsigned file_;
  unsigned granule_;
  unsigned shared_;
  unsigned fewest_waves_ = 1;
  unsigned most_waves_ = kMaxWaves;
};

}  // namespace vkgraft::backend
