#pragma once

// The program's events. For a copy that was taken over it gets the driver's own event of the
// command that ends the copy, so its queue, status and callbacks need no help, and it goes into any
// wait list. Only its type and its start are answered here.

#include <CL/cl_icd.h>

namespace clferry::accelerator {

void intercept_events(cl_icd_dispatch& table);

/// From now until the program's last release, `event` reports the command type `type` and the
/// starting times of `start_marker`, which is retained.
void override_event_info(cl_event event, cl_event start_marker, cl_command_type type);

/// The execution status of `event`; an error if the driver does not know it.
[[nodiscard]] cl_int status_of(cl_event event);

/// Whether commands of `context` may be waiting for something that the program has yet to do.
[[nodiscard]] bool has_unset_user_event(cl_context context);

/// Whether this thread is in one of the program's event callbacks, where OpenCL allows little.
[[nodiscard]] bool in_callback();

/// Whether any thread is.
[[nodiscard]] bool any_callback_is_running();

}  // namespace clferry::accelerator
