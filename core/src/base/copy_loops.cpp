#include "base/copy_loops.hpp"

#include <cstdint>
#include <cstring>

#if defined(__x86_64__) || defined(__i386__)
#define CLFERRY_X86
#include <immintrin.h>
#endif

namespace clferry::detail {
namespace {

void plain_copy(std::byte* destination, const std::byte* source, std::size_t bytes) {
  std::memcpy(destination, source, bytes);
}

#ifdef CLFERRY_X86

constexpr std::size_t kLine = kCacheLineBytes;
constexpr std::size_t kPage = 4096;
// The hardware prefetcher follows each page on its own, so reading several pages at once keeps more
// misses in flight than one core otherwise has.
constexpr std::size_t kStride = 4 * kPage;

/// Asks early for what the loop will need, if that is among the `left` bytes.
template <CopyLoop loop>
[[gnu::always_inline]] inline void prefetch(const std::byte* to, const std::byte* from,
                                            std::size_t left) {
  if (loop == CopyLoop::streaming_before_overwrite) {
    if (8 * kLine < left) prefetch_for_writing(from + 8 * kLine);
  } else if (kStride < left) {
    prefetch_for_reading(from + kStride);
    if (loop == CopyLoop::cached) prefetch_for_writing(to + kStride);
  }
}

template <class Isa, CopyLoop loop>
[[gnu::always_inline]] inline void copy_lines(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
  constexpr bool kNonTemporal = loop != CopyLoop::cached;
  const std::size_t head = (kLine - reinterpret_cast<std::uintptr_t>(to) % kLine) % kLine;
  if (bytes < head + kLine) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::memcpy(to, from, head);
  std::size_t done = head;
  for (; bytes - done >= kStride; done += kStride) {
    for (std::size_t line = done; line < done + kPage; line += kLine) {
      for (std::size_t at = line; at < line + kStride; at += kPage) {
        prefetch<loop>(to + at, from + at, bytes - at);
        Isa::template copy_line<kNonTemporal>(to + at, from + at);
      }
    }
  }
  for (; bytes - done >= kLine; done += kLine)
    Isa::template copy_line<kNonTemporal>(to + done, from + done);
  std::memcpy(to + done, from + done, bytes - done);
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

  template <CopyLoop loop>
  [[gnu::target("sse2")]] static void copy(std::byte* to, const std::byte* from,
                                           std::size_t bytes) {
    copy_lines<Sse2, loop>(to, from, bytes);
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

  template <CopyLoop loop>
  [[gnu::target("avx")]] static void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    copy_lines<Avx, loop>(to, from, bytes);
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

  template <CopyLoop loop>
  [[gnu::target("avx512f")]] static void copy(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
    copy_lines<Avx512, loop>(to, from, bytes);
  }
};

template <class Isa>
CopyLoops loops_of(std::string_view name) {
  return {
      name,
      {plain_copy, Isa::template copy<CopyLoop::cached>, Isa::template copy<CopyLoop::streaming>,
       Isa::template copy<CopyLoop::streaming_before_overwrite>}};
}

#endif

}  // namespace

std::vector<CopyLoops> available_copy_loops() {
  std::vector<CopyLoops> loops;
#ifdef CLFERRY_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) loops.push_back(loops_of<Avx512>("AVX-512"));
  if (__builtin_cpu_supports("avx")) loops.push_back(loops_of<Avx>("AVX"));
  loops.push_back(loops_of<Sse2>("SSE2"));
#endif
  loops.push_back({"portable", {plain_copy, plain_copy, plain_copy, plain_copy}});
  return loops;
}

CopyFunction copy_function(CopyLoop loop) {
  static const CopyLoops best = available_copy_loops().front();
  return best.functions[static_cast<std::size_t>(loop)];
}

void publish_stores() {
#ifdef CLFERRY_X86
  asm volatile("sfence" : : : "memory");
#endif
}

}  // namespace clferry::detail
