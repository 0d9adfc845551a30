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

/// The smallest copy that is taken over; `CLFERRY_ACCELERATE_FROM`.
extern std::size_t least_bytes;

/// `CLFERRY_ACCELERATE_WAIT_MS`; see `patience_for`.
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

}  // namespace clferry::accelerator
