#pragma once

#include "command.hpp"

namespace clferry::strict {

/// One end of a transfer: part of a memory object or, where that is null, host memory.
struct Side {
  std::shared_ptr<Memory> memory;
  Region region;
};

/// A range of a buffer. Refuses the call if it is empty or does not fit.
Side buffer_range(cl_mem buffer, std::size_t offset_bytes, std::size_t bytes);

/// A box of an image, from OpenCL's origin and region. Refuses the call if it does not fit.
struct ImageBox {
  ImageBox(cl_mem image, const std::size_t* origin_pixels, const std::size_t* region_pixels);

  Side side;
  Origin origin;
  Extent extent;
};

/// Reports and refuses a command of 2^31 bytes or more, which some drivers hang on.
void refuse_huge(std::size_t bytes);

/// Queues any read, write or copy. Host memory is touched only when the command runs.
cl_int enqueue_transfer(const Enqueue& call, cl_command_type type, const Side& destination,
                        const Side& source, const Extent& extent);

}  // namespace clferry::strict
