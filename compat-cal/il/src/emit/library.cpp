#include <algorithm>
#include <vector>

#include "emit/emit.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

// One function a paragraph, each after those that it calls. `$n` stands for each size of vector,
// `$s` for each address space, and `$r` for each rounding mode. On vectors, both sides of a `?:`
// are evaluated. A built-in function is never given a scalar beside a vector, which Oclgrind
// misreads.
//
// `$o` makes a load from a private array opaque. A compiler may turn such an array into variables,
// which then meet the same faults of drivers as registers, where no pass of ours can see them.
constexpr std::string_view kLibrary = R"(
static uint$n il_mask$n(int$n holds) { return holds != 0 ? (uint$n)(UINT_MAX) : (uint$n)(0u); }

// Always 0, but the compiler cannot know that, nor that it is the same in all threads. It keeps
// the compiler from flushing integers as floats, and from sharing one value among all threads.
static uint il_opaque_zero(void) { return get_work_dim() > 3u ? (uint)get_local_id(0) : 0u; }

// Zero times anything is zero, even infinity.
static float$n il_mul$n(float$n a, float$n b) { return (a == 0.0f) | (b == 0.0f) ? 0.0f : a * b; }

static float$n il_div$n(float$n a, float$n b, float at_zero) {
  if (at_zero == INFINITY) return a / b;
  return b == 0.0f ? (a < 0.0f ? (float$n)(-at_zero) : (float$n)(at_zero)) : a / b;
}

static float il_at_zero(float a, float result, float at_zero) {
  return a == 0.0f && !isinf(at_zero) ? at_zero : result;
}

static float il_reciprocal_root(float a, float at_zero) { return il_at_zero(a, rsqrt(a), at_zero); }

static float$n il_mod$n(float$n a, float$n b) { return b == 0.0f ? a : a - b * trunc(a / b); }

// -0 is less than +0, which fmin does not promise.
static float$n il_min$n(float$n a, float$n b) {
  return a == b ? (as_int$n(a) < 0 ? a : b) : fmin(a, b);
}

// -0 is less than +0, which fmax does not promise.
static float$n il_max$n(float$n a, float$n b) {
  return a == b ? (as_int$n(a) < 0 ? b : a) : fmax(a, b);
}

static float$n il_sign$n(float$n a) {
  return a > 0.0f ? (float$n)(1.0f) : a < 0.0f ? (float$n)(-1.0f) : (float$n)(0.0f);
}

static float$n il_saturate$n(float$n a) { return a > 0.0f ? fmin(a, (float$n)(1.0f)) : 0.0f; }

static float$n il_fraction$n(float$n a) {
  const float$n fraction = a - floor(a);
  return fraction >= 1.0f ? 0x1.fffffep-1f : fraction;
}

static float$n il_reduce_angle$n(float$n a) {
  return 2.0f * M_PI_F * il_fraction$n(a / (2.0f * M_PI_F) + 0.5f) - M_PI_F;
}

static float$n il_ldexp$n(float$n a, int$n exponent) {
  const float$n scaled = ldexp(a, clamp(exponent, (int$n)(-512), (int$n)(512)));
  return fabs(scaled) < FLT_MIN ? copysign((float$n)(0.0f), a) : scaled;
}

static float il_squares(float x, float y, float z, float w) {
  return x * x + y * y + z * z + w * w;
}

static int$n il_ftoi$n(float$n a) {
  return a >= 0x1p31f ? INT_MAX : isnan(a) ? 0 : convert_int$n(fmax(a, (float$n)(-0x1p31f)));
}

static uint$n il_ftou$n(float$n a) {
  return a >= 0x1p32f ? UINT_MAX : convert_uint$n(a > 0.0f ? a : 0.0f);
}

static uint il_byte(float a) { return min(il_ftou(a), 255u); }

static int il_to_snorm(float a, float largest) {
  return isnan(a) ? 0 : (int)rint(clamp(a, -1.0f, 1.0f) * largest);
}

static float$n il_from_half$n(uint$n a) {
  const ushort$n bits = convert_ushort$n(a);
  return vload_half$n(0, (const private half*)&bits);
}

static uint$n il_to_half_$r$n(float$n a) {
  ushort$n bits;
  vstore_half$n_$r(a, 0, (private half*)&bits);
  return convert_uint$n(bits);
}

static uint$n il_zero_extend$n(uint$n a) { return a & 0xFFFFFFu; }

static uint$n il_sign_extend$n(uint$n a) { return as_uint$n(as_int$n(a << 8) >> 8); }

static uint$n il_udiv$n(uint$n a, uint$n b) { return b == 0u ? UINT_MAX : a / max(b, (uint$n)(1u)); }

static uint$n il_umod$n(uint$n a, uint$n b) { return b == 0u ? UINT_MAX : a % max(b, (uint$n)(1u)); }

static uint$n il_first_high$n(uint$n a) { return a == 0u ? UINT_MAX : clz(a); }

static uint$n il_first_low$n(uint$n a) { return a == 0u ? UINT_MAX : 31u - clz(a & -a); }

static uint$n il_reverse$n(uint$n a) {
  a = (a & 0x55555555u) << 1 | (a >> 1 & 0x55555555u);
  a = (a & 0x33333333u) << 2 | (a >> 2 & 0x33333333u);
  a = (a & 0x0F0F0F0Fu) << 4 | (a >> 4 & 0x0F0F0F0Fu);
  return a << 24 | (a & 0xFF00u) << 8 | (a >> 8 & 0xFF00u) | a >> 24;
}

static uint$n il_field$n(uint$n width) { return ((uint$n)(1u) << width) - 1u; }

static int$n il_extract_signed$n(uint$n width, uint$n offset, uint$n a) {
  width &= 31u;
  offset &= 31u;
  const int$n field = as_int$n(a << (32u - width - offset)) >> (32u - width);
  return width == 0u ? 0 : width + offset >= 32u ? as_int$n(a) >> offset : field;
}

static uint$n il_align$n(uint$n high, uint$n low, uint$n count) {
  count &= 31u;
  return count == 0u ? low : high << (32u - count) | low >> count;
}

static uint$n il_sad$n(uint$n a, uint$n b) {
  return abs_diff(a & 255u, b & 255u) + abs_diff(a >> 8 & 255u, b >> 8 & 255u) +
         abs_diff(a >> 16 & 255u, b >> 16 & 255u) + abs_diff(a >> 24, b >> 24);
}

static uint$n il_average_bytes$n(uint$n a, uint$n b, uint$n round_up) {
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

static int il_dtoi(double a) { return isnan(a) ? 0 : (int)clamp(a, -0x1p31, 0x1p31 - 1.0); }

static uint il_dtou(double a) { return a > 0.0 ? (uint)fmin(a, 0x1p32 - 1.0) : 0u; }

// -0 is less than +0, which fmin does not promise.
static double il_double_min(double a, double b) {
  return a == b ? (as_long(a) < 0 ? a : b) : fmin(a, b);
}

// -0 is less than +0, which fmax does not promise.
static double il_double_max(double a, double b) {
  return a == b ? (as_long(a) < 0 ? b : a) : fmax(a, b);
}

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

static double il_double_ldexp(double a, int exponent) {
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
  const float4 mixed = as_float4(a) * (1.0f - weight) + as_float4(b) * weight;
  return select(as_uint4(mixed), a, (int4)(weight == 0.0f ? -1 : 0));  // An if aborts PoCL 6.
}

// An address that overflows stays out of range.
static uint il_address(uint index, uint stride, uint offset) {
  const ulong address = (ulong)index * stride + offset;
  return address > 0xFFFFFFF0ul ? 0xFFFFFFF0u : (uint)address;
}

// An index that overflows stays out of range.
static uint il_first_word(uint slot) { return 4u * min(slot, 0x3FFFFFFFu); }

// Within four neighbours, lanes and threads change places.
static uint4 il_neighbour_words(local const uint* addresses, uint stride, uint threads,
                                uint thread) {
  const uint4 neighbour = (thread & ~3u) + (uint4)(0u, 1u, 2u, 3u);
  const uint4 at = min(neighbour, (uint4)(threads - 1u)) * stride;
  const uint4 first = (uint4)(addresses[at.x], addresses[at.y], addresses[at.z], addresses[at.w]);
  return neighbour < threads ? first + (thread & 3u) : UINT_MAX;
}

static uint il_load_byte_$s($s const uint* p, uint bytes, uint at) {
  return at < bytes ? (($s const uchar*)p)[at]$o : 0u;
}

static void il_store_byte_$s($s uint* p, uint bytes, uint at, uint v) {
  if (at < bytes) (($s uchar*)p)[at] = (uchar)v;
}

static uint il_load_short_$s($s const uint* p, uint bytes, uint at) {
  return at / 2u < bytes / 2u ? as_ushort((($s const uchar2*)p)[at / 2u])$o : 0u;
}

static void il_store_short_$s($s uint* p, uint bytes, uint at, uint v) {
  if (at / 2u < bytes / 2u) (($s uchar2*)p)[at / 2u] = as_uchar2((ushort)v);
}

static uint il_load_word_$s($s const uint* p, uint words, uint at) {
  return at < words ? p[at]$o : 0u;
}

static void il_store_word_$s($s uint* p, uint words, uint at, uint v) {
  if (at < words) p[at] = v;
}

static uint4 il_load_slot_$s($s const uint* p, uint words, uint slot) {
  return slot < words / 4u ? (($s const uint4*)p)[slot]$o : (uint4)(0u);
}

static void il_store_slot_$s($s uint* p, uint words, uint slot, uint4 v) {
  if (slot < words / 4u) (($s uint4*)p)[slot] = v;
}

static uint2 il_load_2_words_$s($s const uint* p, uint words, uint at) {
  if (at % 2u == 0u) return at < words ? (($s const uint2*)p)[at / 2u]$o : (uint2)(0u);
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

static uint4 il_load_each_word_$s($s const uint* p, uint words, uint at) {
  return (uint4)(il_load_word_$s(p, words, at), il_load_word_$s(p, words, at + 1u),
                 il_load_word_$s(p, words, at + 2u), il_load_word_$s(p, words, at + 3u));
}

static void il_store_each_word_$s($s uint* p, uint words, uint at, uint4 v, uint lanes) {
  if (lanes & 1u) il_store_word_$s(p, words, at, v.x);
  if (lanes & 2u) il_store_word_$s(p, words, at + 1u, v.y);
  if (lanes & 4u) il_store_word_$s(p, words, at + 2u, v.z);
  if (lanes & 8u) il_store_word_$s(p, words, at + 3u, v.w);
}

static uint4 il_load_4_words_$s($s const uint* p, uint words, uint at) {
  if (at % 4u == 0u) return il_load_slot_$s(p, words, at / 4u);
  return il_load_each_word_$s(p, words, at);
}

static void il_store_4_words_$s($s uint* p, uint words, uint at, uint4 v) {
  if (at % 4u == 0u) {
    il_store_slot_$s(p, words, at / 4u, v);
  } else {
    il_store_each_word_$s(p, words, at, v, 15u);
  }
}

static uint il_atomic_rsub_$s(volatile $s uint* p, uint b) {
  for (uint old = atomic_or(p, 0u), seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, b - old);
    if (seen == old) return old;
  }
}

static uint il_atomic_inc_$s(volatile $s uint* p, uint b) {
  for (uint old = atomic_or(p, 0u), seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, old >= b ? 0u : old + 1u);
    if (seen == old) return old;
  }
}

static uint il_atomic_dec_$s(volatile $s uint* p, uint b) {
  for (uint old = atomic_or(p, 0u), seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, old == 0u || old > b ? b : old - 1u);
    if (seen == old) return old;
  }
}

static uint il_atomic_mask_or_$s(volatile $s uint* p, uint cleared, uint set) {
  for (uint old = atomic_or(p, 0u), seen;; old = seen) {
    seen = atomic_cmpxchg(p, old, (old & ~cleared) | set);
    if (seen == old) return old;
  }
}
)";

struct Helper {
  std::string name;
  std::string text;
};

/// Adds a function for each way to fill the holes of a paragraph.
void add_instances(std::string_view paragraph, std::vector<Helper>& helpers) {
  static const std::map<char, std::vector<std::string_view>> kFillings{
      {'n', {"", "2", "3", "4"}},
      {'s', {"global", "local", "private"}},
      {'r', {"rte", "rtz", "rtn", "rtp"}}};
  if (const std::size_t hole = paragraph.find('$'); hole != std::string_view::npos) {
    if (paragraph[hole + 1] == 'o') {
      const bool is_private = paragraph.find("_private(") != std::string_view::npos;
      return add_instances(replaced(paragraph, "$o", is_private ? " ^ il_opaque_zero()" : ""),
                           helpers);
    }
    for (const std::string_view filling : kFillings.at(paragraph[hole + 1])) {
      add_instances(replaced(paragraph, paragraph.substr(hole, 2), filling), helpers);
    }
    return;
  }
  const std::string_view name = paragraph.substr(paragraph.find(" il_") + 1);
  helpers.push_back({std::string(name.substr(0, name.find('('))), std::string(paragraph)});
}

std::vector<Helper> library() {
  std::vector<Helper> helpers;
  for (std::size_t first = 1; first < kLibrary.size();) {
    const std::size_t last = std::min(kLibrary.find("\n\n", first), kLibrary.size() - 1);
    add_instances(kLibrary.substr(first, last + 1 - first), helpers);
    first = last + 2;
  }
  return helpers;
}

}  // namespace

std::string helpers_for(const ir::Unit& unit, std::string_view text) {
  std::vector<Helper> helpers = library();
  for (const auto& [name, function] : unit.helpers) helpers.push_back({name, function});
  Identifiers wanted;
  collect_identifiers(text, wanted);
  std::string definitions;
  std::reverse(helpers.begin(), helpers.end());
  for (const Helper& helper : helpers) {
    if (!wanted.contains(helper.name)) continue;
    collect_identifiers(helper.text, wanted);
    definitions.insert(0, helper.text + '\n');
  }
  return definitions;
}

}  // namespace clferry::il
