#include "stream/port.hpp"

#include "plan/stream_plan.hpp"

namespace clferry::detail {

std::size_t Port::length() const { return length_of(range.size(), element_bytes, pitch_bytes); }

std::byte* Port::element(std::size_t index) const {
  if (pitch_bytes == 0) return range.data() + index * element_bytes;
  std::byte* const first = pitch_bytes > 0 ? range.data() : range.last(element_bytes).data();
  return first + static_cast<std::ptrdiff_t>(index) * pitch_bytes;
}

CopyRequest Port::copy(std::size_t first, std::size_t count, cl_mem buffer, std::byte* slot) const {
  const Direction direction = is_output ? Direction::download : Direction::upload;
  const std::size_t bytes = count * element_bytes;
  std::byte* const host = file ? nullptr : is_callback() ? slot : element(first);
  CopyRequest request{linear_copy(direction, host, buffer, 0, bytes)};
  if (file) {
    request.staged_end =
        std::make_shared<FileEnd>(file, file_offset + std::uint64_t{first} * element_bytes, bytes);
  } else if (pitch_bytes != 0) {
    CopyShape& shape = request.shape;
    shape.extent = {element_bytes, count};
    shape.destination.pitches = shape.source.pitches = packed(shape.extent);
    shape.host().pitches = validated(shape.extent, {pitch_bytes}, "stream");
  }
  return request;
}

}  // namespace clferry::detail
