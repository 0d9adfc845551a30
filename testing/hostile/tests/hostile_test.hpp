#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <clferry/clferry.hpp>
#include <optional>

#include "scenarios/mixer.hpp"
#include "strict/fixture.hpp"

namespace clferry::hostile {

using strict::DeviceModel;
using strict::Settings;
using ::testing::HasSubstr;

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
/// Large enough to be staged in several chunks.
inline constexpr std::size_t kLargeBytes = 3 * kMiB + 5;

/// A test of the product under the strict driver. A hang ends the program with SIGALRM.
class HostileTest : public strict::Test {
 protected:
  void SetUp() override {
    constexpr unsigned kLongestTestSeconds = 240;
    alarm(kLongestTestSeconds);
    strict::Test::SetUp();
  }
};

/// `options`, made to stage wherever the device needs it, rather than only when that proves faster.
inline Options always_staging(Options options) {
  if (select_device().route.path == Path::staged) options.path = PathMode::staged;
  return options;
}

/// The error that `action` throws, if any.
template <class Action>
std::optional<Error> error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

template <class Action>
std::optional<ErrorCode> code_of(const Action& action) {
  const std::optional<Error> error = error_of(action);
  return error ? std::optional(error->code()) : std::nullopt;
}

/// Compares without printing megabytes.
inline ::testing::AssertionResult same_bytes(std::span<const std::byte> actual,
                                             std::span<const std::byte> expected) {
  try {
    Outcome{}.check(actual, expected, "the result");
  } catch (const Mismatch& mismatch) {
    return ::testing::AssertionFailure() << mismatch.what();
  }
  return ::testing::AssertionSuccess();
}

/// Pages that nothing has touched yet, for the caller to `munmap`.
inline std::span<std::byte> fresh_pages(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::byte*>(start), bytes};
}

inline Bytes contents_of(const Engine& engine, const BufferView& view) {
  Bytes bytes(view.size());
  engine.download(bytes, view).wait();
  return bytes;
}

inline Bytes round_trip(const Engine& engine, std::span<const std::byte> source) {
  const Buffer buffer = engine.allocate(source.size());
  Bytes result(source.size());
  const Event sent = engine.upload(buffer, source);
  engine.download(result, buffer, {sent}).wait();
  return result;
}

/// A stream of eight chunks, with its memory.
struct EightChunks {
  static constexpr cl_uint kElementBytes = 8;
  static constexpr std::size_t kChunkElements = 4 * kKiB;
  static constexpr Mixer::Recipe kRecipe{kElementBytes, kElementBytes, kElementBytes};

  StreamSpec spec() {
    return {.inputs = {elements(input, kElementBytes)},
            .outputs = {elements(output, kElementBytes)},
            .max_chunk_elements = kChunkElements};
  }
  Event start(const Engine& engine, const Mixer& mixer) {
    return engine.stream(spec(), [&mixer](const Chunk& chunk) { return compute(mixer, chunk); });
  }
  static cl_int compute(const Mixer& mixer, const Chunk& chunk) {
    return mixer.launch(chunk, kRecipe, chunk.outputs[0]);
  }
  ::testing::AssertionResult is_right() const {
    return same_bytes(output, Mixer::on_host(kRecipe, input, input));
  }

  Bytes input = Dice(8).bytes(8 * kChunkElements * kElementBytes);
  Bytes output = Bytes(input.size());
};

}  // namespace clferry::hostile
