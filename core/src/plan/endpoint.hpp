#pragma once

#include <clferry/cl_header.hpp>

#include "plan/layout.hpp"

#include <array>
#include <cstddef>

namespace clferry::detail {

enum class Direction { upload, download, on_device, on_host };

/// One end of a copy: where its box starts, in host memory, a buffer or an image. Owns nothing.
struct Endpoint {
  std::byte* host = nullptr;
  cl_mem memory = nullptr;
  std::size_t offset = 0;       ///< In a buffer, or in a `StagedEnd`, which has no `host`.
  Pitches pitches = {};         ///< Not for an image.
  std::size_t pixel_bytes = 0;  ///< Zero unless it is an image.
  std::array<std::size_t, 3> origin_pixels = {};
  /// The size of the whole buffer, where a pitched box could reach its end.
  std::size_t buffer_bytes = SIZE_MAX;

  [[nodiscard]] bool is_host() const { return memory == nullptr; }
  [[nodiscard]] bool is_image() const { return pixel_bytes != 0; }

  /// The same end of a part of the box.
  [[nodiscard]] Endpoint at(const Box& box) const;
  /// The same rows of one slice of host memory, in the opposite order.
  [[nodiscard]] Endpoint last_row_first(const Extent& extent) const;
};

/// Where a copy goes, and how much.
struct CopyShape {
  Endpoint destination = {};
  Endpoint source = {};
  Extent extent = {};

  [[nodiscard]] Direction direction() const;
  [[nodiscard]] std::size_t bytes() const { return volume(extent); }
  [[nodiscard]] bool is_one_row() const { return extent.rows == 1 && extent.slices == 1; }

  /// For an upload or a download.
  [[nodiscard]] const Endpoint& host() const { return source.is_host() ? source : destination; }
  [[nodiscard]] Endpoint& host() { return source.is_host() ? source : destination; }
  [[nodiscard]] const Endpoint& device() const { return source.is_host() ? destination : source; }

  [[nodiscard]] CopyShape part(const Box& box) const {
    return {destination.at(box), source.at(box), box.extent};
  }

  /// The bytes below which a row cannot be cut.
  [[nodiscard]] std::size_t pixel_unit() const;
  /// How many dimensions of the box one command can cover between these two ends.
  [[nodiscard]] int command_dimensions() const;
};

/// An upload or a download of contiguous bytes, at `offset` in `buffer`.
[[nodiscard]] CopyShape linear_copy(Direction direction, std::byte* host, cl_mem buffer,
                                    std::size_t offset, std::size_t bytes);

}  // namespace clferry::detail
