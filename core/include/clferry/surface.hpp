#pragma once

/// @file
/// The arguments of pitched copies. A surface says where the first byte of a box is and how far
/// apart its rows and slices are; an Extent says how large the box is. A pitch may be left at zero
/// only where there is a single row or slice.

#include <clferry/buffer_view.hpp>
#include <clferry/image.hpp>

#include <cstddef>
#include <variant>

namespace clferry {

/// The size of a box.
struct Extent {
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
};

/// A box in host memory to read. A negative pitch walks downwards, as in a bottom-up frame.
struct ConstHostSurface {
  const void* first_row = nullptr;
  std::ptrdiff_t row_pitch_bytes = 0;
  std::ptrdiff_t slice_pitch_bytes = 0;
};

/// A box in host memory to write.
struct HostSurface {
  void* first_row = nullptr;
  std::ptrdiff_t row_pitch_bytes = 0;
  std::ptrdiff_t slice_pitch_bytes = 0;

  operator ConstHostSurface() const noexcept {
    return {first_row, row_pitch_bytes, slice_pitch_bytes};
  }
};

/// A box that starts at the first byte of `bytes`; slice the buffer for another origin.
struct BufferSurface {
  BufferView bytes = {};
  std::size_t row_pitch_bytes = 0;
  std::size_t slice_pitch_bytes = 0;
};

/// A box that starts at a pixel of an image. Its rows hold whole pixels.
struct ImageSurface {
  Image image = {};
  std::size_t x_pixels = 0;
  std::size_t y_pixels = 0;
  std::size_t z_pixels = 0;
};

/// A box in device memory.
using DeviceSurface = std::variant<BufferSurface, ImageSurface>;

}  // namespace clferry
