#include <algorithm>
#include <set>
#include <vector>

#include "emit/emitter.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

// One function a paragraph, each after those that it calls. `$s` stands for each address space,
// and `$r` for each rounding mode.
constexpr std::string_view kLibrary = R"(
static uint il_mask(bool holds) { return holds ? 0xFFFFFFFFu : 0u; }

// Zero times anything is zero, even infinity.
static float il_mul(float a, float b) { return a == 0.0f || b == 0.0f ? 0.0f : a * b; }

static float il_div(float a, float b, float at_zero) {
  if (b == 0.0f && at_zero != INFINITY) return a < 0.0f ? -at_zero : at_zero;
  return a / b;
}

static float il_at_zero(float a, float result, float at_zero) {
  return a == 0.0f && !isinf(at_zero) ? at_zero : result;
}

static float il_mod(float a, float b) { return b == 0.0f ? a : a - b * trunc(a / b); }

static float il_sign(float a) { return a > 0.0f ? 1.0f : a < 0.0f ? -1.0f : 0.0f; }

static float il_saturate(float a) { return a > 0.0f ? fmin(a, 1.0f) : 0.0f; }

static float il_fraction(float a) {
  const float fraction = a - floor(a);
  return fraction >= 1.0f ? 0x1.fffffep-1f : fraction;
}

static float il_reduce_angle(float a) {
  return 2.0f * M_PI_F * il_fraction(a / (2.0f * M_PI_F) + 0.5f) - M_PI_F;
}

static float il_squares(float x, float y, float z, float w) {
  return x * x + y * y + z * z + w * w;
}

static float il_normalise(float a, float squares, float at_zero) {
  return a * il_at_zero(squares, rsqrt(squares), at_zero);
}

static int il_ftoi(float a) {
  return a >= 0x1p31f ? INT_MAX : isnan(a) ? 0 : (int)fmax(a, -0x1p31f);
}

static uint il_ftou(float a) { return a >= 0x1p32f ? UINT_MAX : a > 0.0f ? (uint)a : 0u; }

static uint il_byte(float a) { return min(il_ftou(a), 255u); }

static int il_to_snorm(float a, float largest) {
  return isnan(a) ? 0 : (int)rint(clamp(a, -1.0f, 1.0f) * largest);
}

static float il_from_half(uint a) {
  const ushort bits = (ushort)a;
  return vload_half(0, (const private half*)&bits);
}

static uint il_to_half_$r(float a) {
  ushort bits;
  vstore_half_$r(a, 0, (private half*)&bits);
  return bits;
}

static uint il_unsigned24(uint a) { return a & 0xFFFFFFu; }

static uint il_signed24(uint a) { return as_uint(as_int(a << 8) >> 8); }

static uint il_udiv(uint a, uint b) { return b == 0u ? UINT_MAX : a / b; }

static uint il_umod(uint a, uint b) { return b == 0u ? UINT_MAX : a % b; }

static uint il_first_high(uint a) { return a == 0u ? UINT_MAX : clz(a); }

static uint il_first_low(uint a) { return a == 0u ? UINT_MAX : 31u - clz(a & -a); }

static uint il_reverse(uint a) {
  a = (a & 0x55555555u) << 1 | (a >> 1 & 0x55555555u);
  a = (a & 0x33333333u) << 2 | (a >> 2 & 0x33333333u);
  a = (a & 0x0F0F0F0Fu) << 4 | (a >> 4 & 0x0F0F0F0Fu);
  return a << 24 | (a & 0xFF00u) << 8 | (a >> 8 & 0xFF00u) | a >> 24;
}

static uint il_field(uint width, uint offset) {
  return ((1u << (width & 31u)) - 1u) << (offset & 31u);
}

static int il_extract_signed(uint width, uint offset, uint a) {
  if (width == 0u) return 0;
  if (width + offset >= 32u) return as_int(a) >> offset;
  return as_int(a << (32u - width - offset)) >> (32u - width);
}

static uint il_align(uint high, uint low, uint count) {
  count &= 31u;
  return count == 0u ? low : high << (32u - count) | low >> count;
}

static uint il_sad(uint a, uint b) {
  const uint4 differences = convert_uint4(abs_diff(as_uchar4(a), as_uchar4(b)));
  return differences.x + differences.y + differences.z + differences.w;
}

static uint il_average_bytes(uint a, uint b, uint round_up) {
  return (a & b) + ((a ^ b) >> 1 & 0x7F7F7F7Fu) + ((a ^ b) & round_up & 0x01010101u);
}

static ulong il_u64div(ulong a, ulong b) { return b == 0ul ? ULONG_MAX : a / b; }

static ulong il_u64mod(ulong a, ulong b) { return b == 0ul ? ULONG_MAX : a % b; }

static long il_i64div(long a, long b) {
  return b == 0l ? -1l : b == -1l ? as_long(-as_ulong(a)) : a / b;
}

static long il_i64mod(long a, long b) { return b == 0l ? -1l : b == -1l ? 0l : a % b; }

static double il_double(uint low, uint high) { return as_double((uint2)(low, high)); }

static uint il_low(double a) { return as_uint2(a).x; }

static uint il_high(double a) { return as_uint2(a).y; }

static double il_double_div(double a, double b, double at_zero) {
  if (b == 0.0 && !isinf(at_zero)) return a < 0.0 ? -at_zero : at_zero;
  return a / b;
}

static double il_double_at_zero(double a, double result, double at_zero) {
  return a == 0.0 && !isinf(at_zero) ? at_zero : result;
}

static double il_double_fraction(double a) {
  const double fraction = a - floor(a);
  return fraction >= 1.0 ? 0x1.fffffffffffffp-1 : fraction;
}

static double il_scale(double a, int exponent) {
  const double scaled = ldexp(a, clamp(exponent, -4096, 4096));
  return fabs(scaled) < DBL_MIN ? copysign(0.0, a) : scaled;
}

static uint il_exponent(double a) {
  const uint biased = il_high(a) >> 20 & 0x7FFu;
  return biased == 0u ? 0u : biased == 0x7FFu ? UINT_MAX : biased - 1022u;
}

static double il_mantissa(double a) {
  const uint biased = il_high(a) >> 20 & 0x7FFu;
  if (biased == 0u) return il_double(0u, il_high(a) & 0x80000000u);
  if (biased == 0x7FFu) return il_double(0u, 0xFFF80000u);
  return il_double(il_low(a), (il_high(a) & 0x800FFFFFu) | 0x3FE00000u);
}

static uint il_flat_group(void) {
  return (uint)(get_group_id(0) +
                get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)));
}

// The conversion does not depend on the size, so that inputs read at one place share it.
static uint il_clamp_to_edge(float at, uint size) {
  return min((uint)fmin(at > 0.0f ? at : 0.0f, 0x1.fffffep31f), size - 1u);
}

static uint il_repeat(float at, uint size) {
  const long texel = (long)il_ftoi(floor(at)) % (long)size;
  return (uint)(texel < 0l ? texel + size : texel);
}

static uint il_mirror(float at, uint size) {
  const int texel = il_ftoi(floor(at));
  const ulong folded = (ulong)(texel < 0 ? ~texel : texel) % (2ul * size);
  return (uint)(folded < size ? folded : 2ul * size - 1ul - folded);
}

static uint4 il_blend(uint4 a, uint4 b, float at) {
  const float weight = at - floor(at);
  if (weight == 0.0f) return a;
  return as_uint4(as_float4(a) * (1.0f - weight) + as_float4(b) * weight);
}

// An address that overflows stays out of range.
static uint il_address(uint index, uint stride, uint offset) {
  const ulong address = (ulong)index * stride + offset;
  return address > 0xFFFFFFF0ul ? 0xFFFFFFF0u : (uint)address;
}

// Within four neighbours, lanes and threads change places.
static uint il_neighbour_word(local const uint* addresses, uint threads, uint thread, uint lane) {
  const uint neighbour = (thread & ~3u) + lane;
  return neighbour < threads ? addresses[neighbour] + (thread & 3u) : UINT_MAX;
}

static uint il_load_byte_$s($s const uint* p, uint bytes, uint at) {
  return at < bytes ? (($s const uchar*)p)[at] : 0u;
}

static void il_store_byte_$s($s uint* p, uint bytes, uint at, uint v) {
  if (at < bytes) (($s uchar*)p)[at] = (uchar)v;
}

static uint il_load_short_$s($s const uint* p, uint bytes, uint at) {
  return at / 2u < bytes / 2u ? as_ushort((($s const uchar2*)p)[at / 2u]) : 0u;
}

static void il_store_short_$s($s uint* p, uint bytes, uint at, uint v) {
  if (at / 2u < bytes / 2u) (($s uchar2*)p)[at / 2u] = as_uchar2((ushort)v);
}

static uint il_load_word_$s($s const uint* p, uint words, uint at) {
  return at < words ? p[at] : 0u;
}

static void il_store_word_$s($s uint* p, uint words, uint at, uint v) {
  if (at < words) p[at] = v;
}

static uint4 il_load_slot_$s($s const uint* p, uint words, uint slot) {
  return slot < words / 4u ? (($s const uint4*)p)[slot] : (uint4)(0u);
}

static void il_store_slot_$s($s uint* p, uint words, uint slot, uint4 v) {
  if (slot < words / 4u) (($s uint4*)p)[slot] = v;
}

static uint2 il_load_2_words_$s($s const uint* p, uint words, uint at) {
  if (at % 2u == 0u) return at < words ? (($s const uint2*)p)[at / 2u] : (uint2)(0u);
  return (uint2)(il_load_word_$s(p, words, at), il_load_word_$s(p, words, at + 1u));
}

static void il_store_2_words_$s($s uint* p, uint words, uint at, uint2 v) {
  if (at % 2u == 0u) {
    if (at < words) (($s uint2*)p)[at / 2u] = v;
  } else {
    il_store_word_$s(p, words, at, v.x);
    il_store_word_$s(p, words, at + 1u, v.y);
  }
}

static uint4 il_load_4_words_$s($s const uint* p, uint words, uint at) {
  if (at % 4u == 0u) return il_load_slot_$s(p, words, at / 4u);
  return (uint4)(il_load_word_$s(p, words, at), il_load_word_$s(p, words, at + 1u),
                 il_load_word_$s(p, words, at + 2u), il_load_word_$s(p, words, at + 3u));
}

static void il_store_4_words_$s($s uint* p, uint words, uint at, uint4 v) {
  if (at % 4u == 0u) {
    il_store_slot_$s(p, words, at / 4u, v);
  } else {
    il_store_word_$s(p, words, at, v.x);
    il_store_word_$s(p, words, at + 1u, v.y);
    il_store_word_$s(p, words, at + 2u, v.z);
    il_store_word_$s(p, words, at + 3u, v.w);
  }
}

static uint il_atomic_rsub_$s(volatile $s uint* p, uint b) {
  for (uint old = 0u, seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, b - old);
    if (seen == old) return old;
  }
}

static uint il_atomic_inc_$s(volatile $s uint* p, uint b) {
  for (uint old = 0u, seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, old >= b ? 0u : old + 1u);
    if (seen == old) return old;
  }
}

static uint il_atomic_dec_$s(volatile $s uint* p, uint b) {
  for (uint old = 0u, seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, old == 0u || old > b ? b : old - 1u);
    if (seen == old) return old;
  }
}

static uint il_atomic_mask_or_$s(volatile $s uint* p, uint cleared, uint set) {
  for (uint old = 0u, seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, (old & ~cleared) | set);
    if (seen == old) return old;
  }
}
)";

using Names = std::set<std::string, std::less<>>;

/// The word that starts with the first `il_` from `at` on, and moves `at` past it.
std::string_view next_name(std::string_view text, std::size_t& at) {
  const std::size_t first = text.find("il_", at);
  if (first == std::string_view::npos) return {};
  for (at = first; at < text.size() && is_word_character(text[at]);) ++at;
  return text.substr(first, at - first);
}

void collect_names(std::string_view text, Names& names) {
  std::size_t at = 0;
  for (std::string_view name; !(name = next_name(text, at)).empty();) {
    if (!names.contains(name)) names.emplace(name);
  }
}

std::string replaced(std::string text, std::string_view hole, std::string_view filling) {
  for (std::size_t at = 0; (at = text.find(hole, at)) != std::string::npos;) {
    text.replace(at, hole.size(), filling);
  }
  return text;
}

std::vector<std::string> all_functions() {
  std::vector<std::string> functions;
  for (std::size_t first = 1; first < kLibrary.size();) {
    const std::size_t last = std::min(kLibrary.find("\n\n", first), kLibrary.size() - 1);
    const std::string paragraph(kLibrary.substr(first, last + 1 - first));
    first = last + 2;
    if (paragraph.find("$s") != std::string::npos) {
      for (const char* space : {"global", "local", "private"}) {
        functions.push_back(replaced(paragraph, "$s", space));
      }
    } else if (paragraph.find("$r") != std::string::npos) {
      for (const char* rounding : {"rte", "rtz", "rtn", "rtp"}) {
        functions.push_back(replaced(paragraph, "$r", rounding));
      }
    } else {
      functions.push_back(paragraph);
    }
  }
  return functions;
}

}  // namespace

std::string library_for(std::string_view text) {
  Names wanted;
  collect_names(text, wanted);
  std::vector<std::string> callers_first = all_functions();
  std::reverse(callers_first.begin(), callers_first.end());
  std::string definitions;
  for (const std::string& function : callers_first) {
    std::size_t at = 0;
    if (!wanted.contains(next_name(function, at))) continue;
    collect_names(function, wanted);
    definitions.insert(0, function + '\n');
  }
  return definitions;
}

}  // namespace clferry::il
