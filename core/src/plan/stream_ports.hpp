#pragma once

// A stream's inputs and outputs: their common length, and which of them share bytes. Pure
// functions.

#include <clferry/stream_spec.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clferry::detail {

/// An input or an output.
struct PortShape {
  bool is_output = false;
  bool is_callback = false;
  std::size_t element_bytes = 1;
  std::uintptr_t address = 0;  ///< The lowest of a range.
  std::size_t bytes = 0;       ///< That a range spans, or that an input has of its file.
  bool is_pinned = false;
  std::ptrdiff_t pitch_bytes = 0;  ///< Zero unless the elements are rows with a pitch.
  bool is_counted = false;
  /// Ports on the same file have the same number.
  std::optional<std::size_t> file = {};
  std::uint64_t file_offset = 0;

  /// Whether each chunk is one run of the caller's memory, at a place that is known beforehand.
  [[nodiscard]] bool is_plain_range() const {
    return !is_callback && !file && pitch_bytes == 0 && !is_counted;
  }
};

struct StreamShape {
  std::vector<PortShape> ports;  ///< The inputs, then the outputs.
  std::size_t halo = 0;
  std::size_t granularity = 1;
  std::size_t max_chunk_elements = 0;
  std::optional<StreamPart> part = {};
};

/// The elements of a range that spans `bytes`.
[[nodiscard]] std::size_t length_of(std::size_t bytes, std::size_t element_bytes,
                                    std::ptrdiff_t pitch_bytes);

/// As in "output 1".
[[nodiscard]] std::string port_name(const StreamShape& shape, std::size_t index);

/// The elements of the whole data, or nothing if only producers can tell. Throws if the ports
/// disagree, or the part does not fit.
[[nodiscard]] std::optional<std::size_t> common_length(const StreamShape& shape);

enum class Overlap { none, exact, partial };

/// How two ports of a stream of `length` elements lie to each other.
[[nodiscard]] Overlap overlap_of(const PortShape& a, const PortShape& b,
                                 std::optional<std::size_t> length);

}  // namespace clferry::detail
