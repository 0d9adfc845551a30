#pragma once

// The program's events. For a copy that was taken over it gets the driver's own event of the
// command that ends the copy, so its queue, status and callbacks need no help, and it goes into any
// wait list. Only its type and its start are answered here.

#include <CL/cl_icd.h>

namespace clferry::accelerator {

void intercept_events(cl_icd_dispatch& table);

/// From now until the program's last release, `tail` has the type `type` and starts when `head`
/// did. Retains `head`.
void disguise(cl_event tail, cl_event head, cl_command_type type);

/// Whether commands of `context` may be waiting for something that the program has yet to do.
[[nodiscard]] bool has_unset_user_event(cl_context context);

/// Whether this thread is in one of the program's event callbacks, where OpenCL allows little.
[[nodiscard]] bool in_callback();

}  // namespace clferry::accelerator
