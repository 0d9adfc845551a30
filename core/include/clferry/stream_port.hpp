#pragma once

/// @file
/// The ends of a stream: ranges of host memory, files, or callbacks that fill and drain pinned
/// slots.

#include <clferry/export.hpp>
#include <clferry/host_range.hpp>
#include <clferry/surface.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace clferry {

namespace detail {

struct Access;

/// The bytes of `values` values, which throws if that is zero or overflows.
CLFERRY_API std::size_t element_bytes(std::size_t value_bytes, std::size_t values);

/// A range with the size of its elements; `Byte` is const for one that cannot be written.
template <class Byte>
struct Elements {
  std::span<Byte> bytes;
  std::size_t element_bytes;
};

/// `std::function` copies what it holds, which a callback that owns a file does not allow.
template <class Callback>
auto copyable(Callback callback) {
  if constexpr (std::is_copy_constructible_v<Callback>) {
    return callback;
  } else {
    return [shared = std::make_shared<Callback>(std::move(callback))](auto slot) {
      return (*shared)(slot);
    };
  }
}

struct Producer {
  std::size_t element_bytes;
  std::function<std::size_t(std::span<std::byte>)> fill;  ///< Returns the bytes written.
};

struct Consumer {
  std::size_t element_bytes;
  std::function<void(std::span<const std::byte>)> drain;
};

}  // namespace detail

/// An input of a stream: a `HostRange`, or what `elements`, `input_rows`, `input_file` or
/// `producer` returns.
class StreamInput {
 public:
  template <HostRange Range>
  StreamInput(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : bytes_(detail::bytes_of(range)),
        element_bytes_(sizeof(std::ranges::range_value_t<Range>)) {}

  template <class Byte>
  StreamInput(detail::Elements<Byte> range)
      : bytes_(range.bytes), element_bytes_(range.element_bytes) {}

  StreamInput(detail::Producer source)
      : element_bytes_(source.element_bytes), fill_(std::move(source.fill)) {}

 private:
  friend struct detail::Access;
  std::span<const std::byte> bytes_;
  std::size_t element_bytes_;
  std::function<std::size_t(std::span<std::byte>)> fill_;
};

/// An output of a stream: a `WritableHostRange`, or what `elements`, `output_rows`, `output_file`,
/// `consumer` or `counted` returns.
class StreamOutput {
 public:
  template <WritableHostRange Range>
  StreamOutput(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : bytes_(detail::bytes_of(range)),
        element_bytes_(sizeof(std::ranges::range_value_t<Range>)) {}

  StreamOutput(detail::Elements<std::byte> range)
      : bytes_(range.bytes), element_bytes_(range.element_bytes) {}

  StreamOutput(detail::Consumer sink)
      : element_bytes_(sink.element_bytes), drain_(std::move(sink.drain)) {}

 private:
  friend struct detail::Access;
  std::span<std::byte> bytes_;
  std::size_t element_bytes_;
  std::function<void(std::span<const std::byte>)> drain_;
};

/// Makes each `values` values of `range` one element: 3 for RGB in and grey out, or a whole row.
template <HostRange Range>
[[nodiscard]] auto elements(Range&& range, std::size_t values) {
  const auto bytes = detail::bytes_of(range);
  return detail::Elements<typename decltype(bytes)::element_type>{
      bytes, detail::element_bytes(sizeof(std::ranges::range_value_t<Range>), values)};
}

/// Rows with a pitch, which may be negative. Each row is one element, and on the device the rows
/// lie side by side. The bytes between them are never touched.
[[nodiscard]] CLFERRY_API StreamInput input_rows(const ConstHostSurface& surface,
                                                 const Extent& extent);
/// The same as an output.
[[nodiscard]] CLFERRY_API StreamOutput output_rows(const HostSurface& surface,
                                                   const Extent& extent);

/// A file from `offset_bytes` to its end, which the copy threads read straight into pinned memory.
/// `Engine::stream` opens it and takes its length within the call.
[[nodiscard]] CLFERRY_API StreamInput input_file(const std::filesystem::path& path,
                                                 std::size_t element_bytes = 1,
                                                 std::uint64_t offset_bytes = 0);

/// A file with element 0 at `offset_bytes`, which the copy threads write. When the stream starts,
/// it is created if there is none. It is never truncated.
[[nodiscard]] CLFERRY_API StreamOutput output_file(const std::filesystem::path& path,
                                                   std::size_t element_bytes = 1,
                                                   std::uint64_t offset_bytes = 0);

/// An output that gets only a part of each chunk, as from a filter. The kernels write their
/// elements at the start of the chunk's buffer, and how many they are to `Chunk::counter`. Only
/// those are downloaded. They fill `output` from its start, chunk after chunk, so it may have any
/// length; the stream fails if it runs out. `written_elements` may be read once the stream has
/// succeeded.
[[nodiscard]] CLFERRY_API StreamOutput counted(StreamOutput output,
                                               std::size_t* written_elements = nullptr);

/// An input of any length, with `values` values of `T` to an element. `fill(std::span<T>)` writes
/// straight into a pinned slot and returns how many values it wrote. As with `read`, fewer than
/// fit is fine and zero is the end. It is called for later chunks before earlier ones come out.
template <class T, std::invocable<std::span<T>> Fill>
[[nodiscard]] detail::Producer producer(Fill fill, std::size_t values = 1) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {detail::element_bytes(sizeof(T), values),
          [fill = detail::copyable(std::move(fill))](std::span<std::byte> slot) mutable {
            const std::span room(reinterpret_cast<T*>(slot.data()), slot.size() / sizeof(T));
            const auto written = static_cast<std::size_t>(fill(room));
            // A count past the room, such as a failed read's -1, must not wrap into a valid one.
            return written > room.size() ? slot.size() + 1 : written * sizeof(T);
          }};
}

/// An output with `values` values of `T` to an element. `drain(std::span<const T>)` gets each
/// chunk's results, in order, straight from a pinned slot that is reused when it returns.
template <class T, std::invocable<std::span<const T>> Drain>
[[nodiscard]] detail::Consumer consumer(Drain drain, std::size_t values = 1) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {detail::element_bytes(sizeof(T), values),
          [drain = detail::copyable(std::move(drain))](std::span<const std::byte> slot) mutable {
            drain(std::span(reinterpret_cast<const T*>(slot.data()), slot.size() / sizeof(T)));
          }};
}

}  // namespace clferry
