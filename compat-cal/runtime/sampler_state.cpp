#include "sampler_state.hpp"

#include "entry_point.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace clferry::cal {
namespace {

/// The values are typeless, and an enumerator may come as an integer or as a float. No whole float
/// from 1 up has the bits of a small integer, so both can be taken.
CALuint enumerator_in(CALuint bits) {
  const auto number = std::bit_cast<float>(bits);
  return number >= 1 && number <= 16 && number == std::floor(number) ? static_cast<CALuint>(number)
                                                                     : bits;
}

void check_choice(CALuint parameter, CALuint choice) {
  const bool is_min = parameter == CAL_SAMPLER_PARAM_MIN_FILTER;
  const bool is_mag = parameter == CAL_SAMPLER_PARAM_MAG_FILTER;
  if ((is_min && (choice == CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE ||
                  choice == CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE_MIPMAP_NEAREST)) ||
      (is_mag && choice == CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE)) {
    refuse(CAL_RESULT_NOT_SUPPORTED,
           "filter {} takes four samples, which is not supported; use the nearest or the linear "
           "filter",
           choice);
  }
  CALuint last = CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT;
  if (is_min) last = CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR;
  if (is_mag) last = CAL_SAMPLER_MAG_LINEAR;
  if (choice > last) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "{} is not a value of sampler parameter {}; pass its enumerator, 0 to {}", choice,
           parameter, last);
  }
}

void check_parameter(CALuint parameter, const void* values) {
  if (parameter == CAL_SAMPLER_PARAM_DEFAULT || parameter >= CAL_SAMPLER_PARAM_LAST) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "{} is not a sampler parameter with a value; pass a CALsamplerParameter, 1 to 6",
           parameter);
  }
  require_pointer(values, "vals");
}

}  // namespace

void SamplerState::set(CALuint parameter, const void* values) {
  if (parameter == CAL_SAMPLER_PARAM_DEFAULT) {
    *this = {};
    return;
  }
  check_parameter(parameter, values);
  if (parameter == CAL_SAMPLER_PARAM_BORDER_COLOR) {
    std::memcpy(border_bits_.data(), values, sizeof border_bits_);
    return;
  }
  CALuint bits = 0;
  std::memcpy(&bits, values, sizeof bits);
  check_choice(parameter, enumerator_in(bits));
  choices_[parameter] = bits;
}

void SamplerState::get(CALuint parameter, void* values) const {
  check_parameter(parameter, values);
  if (parameter == CAL_SAMPLER_PARAM_BORDER_COLOR) {
    std::memcpy(values, border_bits_.data(), sizeof border_bits_);
  } else {
    std::memcpy(values, &choices_[parameter], sizeof(CALuint));
  }
}

il::Sampler SamplerState::for_kernel() const {
  const bool linear =
      enumerator_in(choices_[CAL_SAMPLER_PARAM_MAG_FILTER]) == CAL_SAMPLER_MAG_LINEAR;
  return {linear ? il::Filter::linear : il::Filter::nearest,
          static_cast<il::Wrap>(enumerator_in(choices_[CAL_SAMPLER_PARAM_WRAP_S])),
          static_cast<il::Wrap>(enumerator_in(choices_[CAL_SAMPLER_PARAM_WRAP_T])), border_bits_};
}

}  // namespace clferry::cal
