#pragma once

#include "ledger.hpp"
#include "queues.hpp"
#include "transfer.hpp"

#include <CL/cl.h>

namespace clferry::accelerator {

/// The arguments of a read or write that order it.
struct Call {
  cl_bool blocking;
  cl_uint count;
  const cl_event* after;
  cl_event* done;
};

struct Outcome {
  Verdict verdict;
  cl_int status = CL_SUCCESS;  ///< For the program.
};

/// Has the engine make a large copy, if that is safe. With any other verdict, the caller passes the
/// call on.
[[nodiscard]] Outcome take_over(Queue& queue, const Request& request, const Call& call);

}  // namespace clferry::accelerator
