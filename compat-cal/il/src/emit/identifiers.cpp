#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "emit/emit.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

/// Calls `visit` with each word outside the comments.
template <typename Visit>
void for_each_word(std::string_view text, Visit visit) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t first = at;
    while (at < text.size() && is_word_character(text[at])) ++at;
    if (at != first) {
      visit(text.substr(first, at - first));
    } else {
      at = text.substr(at).starts_with("//") ? text.find('\n', at) : at + 1;
    }
  }
}

/// The keywords, types and built-in functions of OpenCL C, without the digits at their ends.
constexpr std::string_view kReservedWords = R"(
abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi asm atan atanh atanpi auto barrier
bitselect bool break case cbrt ceil char clamp clz complex const constant continue copysign cos cosh
cospi cross ctz default degrees distance do dot double else enum erf erfc event_t exp expm extern
fabs false fdim float floor fma fmax fmin fmod for fract frexp generic global goto hadd half hypot
if ilogb imaginary inline int intptr_t isequal isfinite isinf isnan isnormal kernel ldexp length
lgamma local log log1p logb long mad mad_hi mad_sat main max maxmag mem_fence min minmag mix modf
mul_hi nan nextafter normalize pipe popcount pow pown powr prefetch printf private ptrdiff_t quad
radians read_only read_write register remainder remquo restrict return rhadd rint rootn rotate round
rsqrt sampler_t select short shuffle sign signbit signed sin sincos sinh sinpi size_t sizeof
smoothstep sqrt static step struct sub_sat switch tan tanh tanpi tgamma true trunc typedef uchar
uint uintptr_t ulong uniform union unsigned upsample ushort vload void volatile vstore while
write_only)";

bool is_reserved(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const std::string_view digits = name.substr(stem.size());
  constexpr std::array<std::string_view, 7> kSuffixes{"", "2", "3", "4", "8", "10", "16"};
  bool listed = name == "mul24" || name == "mad24" || name.starts_with("__");
  if (std::find(kSuffixes.begin(), kSuffixes.end(), digits) == kSuffixes.end()) return listed;
  for_each_word(kReservedWords, [&](std::string_view word) { listed |= word == stem; });
  return listed;
}

}  // namespace

void collect_identifiers(std::string_view text, Identifiers& identifiers) {
  for_each_word(text, [&](std::string_view word) {
    // No name at file scope, and none that the kernel defines, starts like a register or a number.
    if (word.size() > 1 && word[0] == 'r' && is_digit(word[1])) return;
    if (!is_digit(word[0]) && !identifiers.contains(word)) identifiers.emplace(word);
  });
}

std::string with_prefix(std::string_view text, std::string_view prefix) {
  constexpr std::string_view kOwnPrefix = "il_";
  std::string result;
  std::size_t copied = 0;
  for_each_word(text, [&](std::string_view word) {
    if (!word.starts_with(kOwnPrefix)) return;
    const auto at = static_cast<std::size_t>(word.data() - text.data());
    result.append(text.substr(copied, at - copied)).append(prefix);
    copied = at + kOwnPrefix.size();
  });
  return result.append(text.substr(copied));
}

void check_kernel_name(std::string_view name) {
  if (name.empty() || is_digit(name[0]) ||
      !std::all_of(name.begin(), name.end(), is_word_character)) {
    throw std::invalid_argument(fmt::format(
        "'{}' cannot name a kernel: use letters, digits and underscores, and start with a letter",
        name));
  }
  if (is_reserved(name)) {
    throw std::invalid_argument(fmt::format(
        "'{0}' cannot name a kernel, because OpenCL C uses it; try '{0}_kernel'", name));
  }
}

}  // namespace clferry::il
