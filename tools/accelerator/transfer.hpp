#pragma once

// From the arguments of a read or write to a box of bytes. These functions are pure, and accept
// only what the specification plainly allows: the driver has the last word on all the rest.

#include "counters.hpp"

#include <clferry/surface.hpp>

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <optional>

namespace clferry::accelerator {

using Triple = std::array<std::size_t, 3>;

/// What the layer knows of a buffer or an image.
struct MemoryFacts {
  cl_context context = nullptr;
  cl_mem_flags flags = 0;
  std::size_t bytes = 0;
  std::size_t sub_buffer_offset = 0;
  /// The rest is for images.
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  std::size_t pixel_bytes = 1;
  Triple size_pixels = {};
};

/// One side of a call, as OpenCL gives it: a pitch of zero means tightly packed.
struct Layout {
  Triple origin = {};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

/// The arguments of any of the six calls. A plain buffer copy is a rectangle of one row.
struct Request {
  cl_command_type type = 0;
  cl_mem memory = nullptr;
  void* host = nullptr;
  Triple region = {};
  Layout in_memory = {};
  Layout on_host = {};

  [[nodiscard]] Direction direction() const;
  [[nodiscard]] bool is_for_image() const;
};

/// The arguments that order a command among the others.
struct Call {
  cl_bool blocking;
  cl_uint count;
  const cl_event* after;
  cl_event* done;
};

/// Where a box lies in linear memory, in bytes.
struct Span {
  std::size_t offset = 0;
  std::size_t length = 0;  ///< From its first byte to its last.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

/// A request that is known to be valid.
struct Transfer {
  Extent extent = {};
  Span on_host = {};
  Span in_buffer = {};  ///< Unused for an image.

  [[nodiscard]] std::size_t bytes() const { return extent.row_bytes * extent.rows * extent.slices; }
};

/// Empty unless `request` is valid for such an object.
[[nodiscard]] std::optional<Transfer> validate(const Request& request, const MemoryFacts& facts);

}  // namespace clferry::accelerator
