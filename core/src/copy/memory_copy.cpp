#include "copy/memory_copy.hpp"

#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace clferry::detail {

void cached_copy(std::byte* destination, const std::byte* source, std::size_t bytes) {
  std::memcpy(destination, source, bytes);
}

#if defined(__x86_64__)
namespace {

constexpr std::size_t kLine = 64;
constexpr std::size_t kPage = 4096;
// The hardware prefetcher follows each page on its own, so reading several at once keeps more
// misses in flight than one core otherwise has.
constexpr std::size_t kPagesAtOnce = 4;

struct Sse2 {
  static void copy_line(std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < kLine; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  }
};

struct Avx {
  [[gnu::target("avx")]] static void copy_line(std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < kLine; i += sizeof(__m256i)) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i)));
    }
  }
};

struct Avx512 {
  [[gnu::target("avx512f")]] static void copy_line(std::byte* to, const std::byte* from) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), _mm512_loadu_si512(from));
  }
};

template <class Isa>
[[gnu::always_inline]] inline void stream(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = (kLine - reinterpret_cast<std::uintptr_t>(to) % kLine) % kLine;
  if (bytes < done + kLine) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::memcpy(to, from, done);
  for (; bytes - done >= kPagesAtOnce * kPage; done += kPagesAtOnce * kPage) {
    for (std::size_t line = done; line < done + kPage; line += kLine) {
      for (std::size_t page = 0; page < kPagesAtOnce * kPage; page += kPage) {
        Isa::copy_line(to + line + page, from + line + page);
      }
    }
  }
  for (; bytes - done >= kLine; done += kLine) Isa::copy_line(to + done, from + done);
  std::memcpy(to + done, from + done, bytes - done);
}

void stream_sse2(std::byte* to, const std::byte* from, std::size_t bytes) {
  stream<Sse2>(to, from, bytes);
}

[[gnu::target("avx")]] void stream_avx(std::byte* to, const std::byte* from, std::size_t bytes) {
  stream<Avx>(to, from, bytes);
}

[[gnu::target("avx512f")]] void stream_avx512(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
  stream<Avx512>(to, from, bytes);
}

}  // namespace
#endif

void publish_stores() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

std::vector<StreamingCopy> streaming_copies() {
  std::vector<StreamingCopy> copies;
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) copies.push_back({"AVX-512", stream_avx512});
  if (__builtin_cpu_supports("avx")) copies.push_back({"AVX", stream_avx});
  copies.push_back({"SSE2", stream_sse2});
#endif
  copies.push_back({"portable", cached_copy});
  return copies;
}

}  // namespace clferry::detail
