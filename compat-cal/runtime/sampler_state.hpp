#pragma once

#include "exports.hpp"

#include <clferry/il/sampler.hpp>

#include <array>

namespace clferry::cal {

/// The parameters of one sampler, as CAL_EXT_SAMPLER_PARAM sets and gets them.
class SamplerState {
 public:
  /// Both throw a `Refusal` for a parameter or value that does not exist, or that is not supported.
  void set(CALuint parameter, const void* values);
  void get(CALuint parameter, void* values) const;

  [[nodiscard]] il::Sampler for_kernel() const;

 private:
  /// By `CALsamplerParameter`, with the bits that the program gave.
  std::array<CALuint, CAL_SAMPLER_PARAM_BORDER_COLOR> choices_ = {0,
                                                                  CAL_SAMPLER_MIN_NEAREST,
                                                                  CAL_SAMPLER_MAG_NEAREST,
                                                                  CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
                                                                  CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
                                                                  CAL_SAMPLER_WRAP_CLAMP_TO_EDGE};
  std::array<CALuint, 4> border_bits_ = {};
};

}  // namespace clferry::cal
