#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>

#include <memory>

namespace clferry {

namespace detail {
struct Access;
struct KernelState;
}  // namespace detail

/// A shared handle to a built kernel. May outlive its `Engine`.
class CLFERRY_API Kernel {
 public:
  Kernel() = default;

  /// Not retained for the caller.
  [[nodiscard]] cl_kernel native() const noexcept;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace clferry
