#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/kernel.hpp>

#include <memory>
#include <string_view>

namespace clferry {

namespace detail {
struct Access;
struct ProgramState;
}  // namespace detail

/// A shared handle to compiled OpenCL C. May outlive its `Engine`, as its kernels may outlive it.
class CLFERRY_API Program {
 public:
  Program() = default;

  /// Throws `ErrorCode::build_failed`, listing the kernels that there are, if none has this name.
  [[nodiscard]] Kernel kernel(std::string_view name) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace clferry
