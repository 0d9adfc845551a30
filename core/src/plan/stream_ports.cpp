#include "plan/stream_ports.hpp"

#include "base/check.hpp"
#include "plan/layout.hpp"

#include <algorithm>
#include <cstdlib>

namespace clferry::detail {
namespace {

/// The other ports take whatever they are given.
bool sets_length(const PortShape& port) {
  return !port.is_callback && !port.is_counted && !(port.file && port.is_output);
}

std::optional<std::size_t> length_of_ports(const StreamShape& shape) {
  std::optional<std::size_t> total;
  std::size_t witness = 0;
  for (std::size_t i = 0; i < shape.ports.size(); ++i) {
    const PortShape& port = shape.ports[i];
    if (!sets_length(port)) continue;
    if (port.pitch_bytes == 0 && port.bytes % port.element_bytes != 0) {
      reject("stream: {} has {} bytes, which is no whole number of its {}-byte elements",
             port_name(shape, i), port.bytes, port.element_bytes);
    }
    const std::size_t length = length_of(port.bytes, port.element_bytes, port.pitch_bytes);
    if (total && length != *total) {
      reject(
          "stream: {} has {} elements but {} has {}; clferry::elements(range, n) makes n values "
          "one element",
          port_name(shape, witness), *total, port_name(shape, i), length);
    }
    total = length;
    witness = i;
  }
  return total;
}

RowSet rows_of(const PortShape& port) {
  if (port.pitch_bytes == 0) return {{port.bytes}, port.address, packed({port.bytes})};
  const std::size_t rows = length_of(port.bytes, port.element_bytes, port.pitch_bytes);
  return {{port.element_bytes, rows}, port.address, {std::abs(port.pitch_bytes)}};
}

}  // namespace

std::size_t length_of(std::size_t bytes, std::size_t element_bytes, std::ptrdiff_t pitch_bytes) {
  if (pitch_bytes == 0) return bytes / element_bytes;
  return (bytes - element_bytes) / static_cast<std::size_t>(std::abs(pitch_bytes)) + 1;
}

std::string port_name(const StreamShape& shape, std::size_t index) {
  const bool is_output = shape.ports[index].is_output;
  const auto position =
      std::count_if(shape.ports.begin(), shape.ports.begin() + static_cast<std::ptrdiff_t>(index),
                    [&](const PortShape& port) { return port.is_output == is_output; });
  return fmt::format("{} {}", is_output ? "output" : "input", position);
}

std::optional<std::size_t> common_length(const StreamShape& shape) {
  const std::optional<std::size_t> total = length_of_ports(shape);
  const bool has_producer = std::ranges::any_of(
      shape.ports, [](const PortShape& port) { return port.is_callback && !port.is_output; });
  if (!shape.part) {
    if (!total && !has_producer)
      reject("stream: give it a range or a producer, to set its length, or else a StreamPart");
    return total;
  }
  if (has_producer) reject("stream: a producer cannot skip to a StreamPart; use a range or a file");
  const std::size_t end = checked_mad(1, shape.part->first, shape.part->count, "a StreamPart");
  if (total && end > *total) {
    reject("stream: the part of {} elements from {} on does not fit in the {} that there are",
           shape.part->count, shape.part->first, *total);
  }
  return total.value_or(end);
}

Overlap overlap_of(const PortShape& a, const PortShape& b, std::optional<std::size_t> length) {
  if (a.file != b.file) return Overlap::none;
  if (a.file) {
    const auto ends_before = [&](const PortShape& first, const PortShape& second) {
      return length && first.file_offset <= second.file_offset &&
             (second.file_offset - first.file_offset) / first.element_bytes >= *length;
    };
    if (ends_before(a, b) || ends_before(b, a)) return Overlap::none;
  } else if (a.bytes == 0 || b.bytes == 0 || !overlap(rows_of(a), rows_of(b))) {
    return Overlap::none;
  }
  const bool start_together = a.address == b.address && a.file_offset == b.file_offset;
  return start_together && a.element_bytes == b.element_bytes && a.pitch_bytes == b.pitch_bytes &&
                 (a.file || a.bytes == b.bytes)
             ? Overlap::exact
             : Overlap::partial;
}

}  // namespace clferry::detail
