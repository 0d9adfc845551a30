#pragma once

// What the parts of the layer share. Each part keeps its state in an object that is never
// destroyed, because programs call OpenCL from static destructors, and holds no lock of its own
// across an OpenCL call, because drivers run callbacks inside them.

#include <CL/cl_icd.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <type_traits>

namespace clferry::accelerator {

/// The layers below this one, and the driver. Calls through it do not come back here.
extern cl_icd_dispatch next;

/// The smallest transfer that is taken over on its own, and the smallest write that is taken over
/// as part of a run. `CLFERRY_ACCELERATE_FROM` sets both.
extern std::size_t least_bytes;
extern std::size_t least_run_bytes;

/// Whether `CLFERRY_TRACE` is set.
extern bool traces_commands;

/// Whether the program's commands are timed, for the trace or for the summary.
extern bool profiles_commands;

/// `CLFERRY_ACCELERATE_WAIT_MS`; see `turn_timeout`.
extern std::optional<std::chrono::milliseconds> non_blocking_wait;

/// Puts `hook` into a slot of the layer's table, unless the loader lacks that function.
template <class Function>
void intercept(Function*& slot, std::type_identity_t<Function>* hook) {
  if (slot != nullptr) slot = hook;
}

/// A fixed-size answer of a clGet*Info function, or zero if it gives none.
template <class Value, class Getter, class Handle>
Value query(Getter getter, Handle handle, cl_uint name) {
  Value value = {};
  return getter(handle, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

/// Answers a clGet*Info call with `bytes` of `value`, as a driver would.
[[nodiscard]] cl_int answer(const void* value, std::size_t bytes, std::size_t room, void* out,
                            std::size_t* bytes_out);

}  // namespace clferry::accelerator
