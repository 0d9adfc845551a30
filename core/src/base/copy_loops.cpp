#include "base/copy_loops.hpp"

#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace clferry::detail {

void cached_copy(std::byte* destination, const std::byte* source, std::size_t bytes) {
  std::memcpy(destination, source, bytes);
}

#if defined(__x86_64__)
namespace {

constexpr std::size_t kLine = tuning::kCacheLineBytes;
constexpr std::size_t kPage = 4096;
// The hardware prefetcher follows each page on its own, so reading several at once keeps more
// misses in flight than one core otherwise has.
constexpr std::size_t kPagesAtOnce = 4;

constexpr std::size_t kBlock = kPagesAtOnce * kPage;
constexpr std::size_t kDrainAhead = 8 * kLine;

enum class Kind { fill, fill_and_demote, drain, drain_and_demote, drain_to_refill };

constexpr bool fills(Kind kind) { return kind == Kind::fill || kind == Kind::fill_and_demote; }

void demote(const std::byte* line) { asm volatile("cldemote %0" : : "m"(*line)); }

bool can_demote() {
  constexpr unsigned kCldemoteBit = 1U << 25;
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid_count(7, 0, &unused, &unused, &features, &unused) != 0 &&
         (features & kCldemoteBit) != 0;
}

/// Asks early for what the loop will need, if that is among the `left` bytes.
template <Kind kind>
[[gnu::always_inline]] inline void prefetch(const std::byte* to, const std::byte* from,
                                            std::size_t left) {
  if (kind == Kind::drain && kDrainAhead < left) prefetch_for_reading(from + kDrainAhead);
  if (kind == Kind::drain_to_refill && kDrainAhead < left) prefetch_for_writing(from + kDrainAhead);
  if (fills(kind) && kBlock < left) {
    prefetch_for_reading(from + kBlock);
    prefetch_for_writing(to + kBlock);
  }
}

template <class Isa, Kind kind>
[[gnu::always_inline]] inline void copy_lines(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
  const std::size_t head = (kLine - reinterpret_cast<std::uintptr_t>(to) % kLine) % kLine;
  if (bytes < head + kLine) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::memcpy(to, from, head);
  std::size_t done = head;
  for (; bytes - done >= kBlock; done += kBlock) {
    for (std::size_t line = done; line < done + kPage; line += kLine) {
      for (std::size_t at = line; at < line + kBlock; at += kPage) {
        prefetch<kind>(to + at, from + at, bytes - at);
        Isa::template copy_line<!fills(kind)>(to + at, from + at);
        if (kind == Kind::drain_and_demote) demote(from + at);
        // A block late, so that it does not wait for the store.
        if (kind == Kind::fill_and_demote && done != head) demote(to + at - kBlock);
      }
    }
  }
  const std::size_t demoted = done == head ? 0 : done - (fills(kind) ? kBlock : 0);
  for (; bytes - done >= kLine; done += kLine)
    Isa::template copy_line<!fills(kind)>(to + done, from + done);
  std::memcpy(to + done, from + done, bytes - done);
  if (kind != Kind::fill_and_demote && kind != Kind::drain_and_demote) return;
  // All at the end, which is faster for a short row than demoting as it goes.
  for (std::size_t at = demoted; at < bytes; at += kLine) demote((fills(kind) ? to : from) + at);
}

struct Sse2 {
  template <bool non_temporal>
  [[gnu::target("sse2")]] static void copy_line(std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < kLine; i += sizeof(__m128i)) {
      auto* const place = reinterpret_cast<__m128i*>(to + i);
      const __m128i value = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i));
      non_temporal ? _mm_stream_si128(place, value) : _mm_store_si128(place, value);
    }
  }

  template <Kind kind>
  [[gnu::target("sse2")]] static void copy(std::byte* to, const std::byte* from,
                                           std::size_t bytes) {
    copy_lines<Sse2, kind>(to, from, bytes);
  }
};

struct Avx {
  template <bool non_temporal>
  [[gnu::target("avx")]] static void copy_line(std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < kLine; i += sizeof(__m256i)) {
      auto* const place = reinterpret_cast<__m256i*>(to + i);
      const __m256i value = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i));
      non_temporal ? _mm256_stream_si256(place, value) : _mm256_store_si256(place, value);
    }
  }

  template <Kind kind>
  [[gnu::target("avx")]] static void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    copy_lines<Avx, kind>(to, from, bytes);
  }
};

struct Avx512 {
  template <bool non_temporal>
  [[gnu::target("avx512f")]] static void copy_line(std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < kLine; i += sizeof(__m512i)) {
      auto* const place = reinterpret_cast<__m512i*>(to + i);
      const __m512i value = _mm512_loadu_si512(reinterpret_cast<const __m512i*>(from + i));
      non_temporal ? _mm512_stream_si512(place, value) : _mm512_store_si512(place, value);
    }
  }

  template <Kind kind>
  [[gnu::target("avx512f")]] static void copy(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
    copy_lines<Avx512, kind>(to, from, bytes);
  }
};

template <class Isa>
void fill_both_ways(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t half = bytes / 2;
  Isa::template copy<Kind::drain>(to, from, half);
  Isa::template copy<Kind::fill_and_demote>(to + half, from + half, bytes - half);
}

template <class Isa>
CopyKernels kernels_of(std::string_view name, bool demoting) {
  const CopyFunction fill = Isa::template copy<Kind::fill>;
  const CopyFunction drain = Isa::template copy<Kind::drain>;
  const CopyFunction drain_to_refill = Isa::template copy<Kind::drain_to_refill>;
  if (!demoting) return {name, fill, fill, fill, drain, drain, drain_to_refill};
  return {name,
          fill,
          Isa::template copy<Kind::fill_and_demote>,
          fill_both_ways<Isa>,
          drain,
          Isa::template copy<Kind::drain_and_demote>,
          drain_to_refill};
}

}  // namespace
#endif

CopyFunction CopyKernels::operator[](CopyLoop loop) const noexcept {
  if (loop == CopyLoop::fill) return fill;
  if (loop == CopyLoop::fill_and_demote) return fill_and_demote;
  if (loop == CopyLoop::fill_both_ways) return fill_both_ways;
  if (loop == CopyLoop::drain_and_demote) return drain_and_demote;
  return loop == CopyLoop::drain ? drain : cached_copy;
}

void publish_stores() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

std::vector<CopyKernels> copy_kernels() {
  std::vector<CopyKernels> kernels;
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f"))
    kernels.push_back(kernels_of<Avx512>("AVX-512", can_demote()));
  if (__builtin_cpu_supports("avx")) kernels.push_back(kernels_of<Avx>("AVX", can_demote()));
  kernels.push_back(kernels_of<Sse2>("SSE2", can_demote()));
  // Never the best: it lets the demoting loops be tested where the instruction is a no-op.
  kernels.push_back(kernels_of<Sse2>("SSE2, always demoting", true));
#endif
  kernels.push_back({"portable"});
  return kernels;
}

}  // namespace clferry::detail
