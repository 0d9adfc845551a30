#pragma once

#include "counters.hpp"
#include "queues.hpp"
#include "transfer.hpp"

#include <CL/cl.h>

namespace clferry::accelerator {

struct Outcome {
  Decision decision;
  cl_int status = CL_SUCCESS;  ///< For the program.
};

/// Has the engine make a large copy, if that is safe. With any other decision, the caller passes
/// the call on.
[[nodiscard]] Outcome take_over(Queue& queue, const Request& request, const Call& call);

}  // namespace clferry::accelerator
