#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>

#include <stdexcept>
#include <string>

namespace clferry {

/// What kind of thing went wrong.
enum class ErrorCode {
  invalid_argument,  ///< The call or a setting is wrong. No byte has changed.
  no_device,         ///< No driver, or no device that fits the selector.
  out_of_memory,     ///< Device or host memory ran out, or a size is past the device's limit.
  build_failed,      ///< A kernel did not compile; the message holds the build log.
  driver,            ///< An OpenCL call or command failed.
  cancelled,         ///< The work, or work that it waited for, was cancelled.
  forked,            ///< The call came from a forked child, where OpenCL does not work.
  file,              ///< A file could not be opened, read or written; the message names it.
};

/// The one exception of the library. `what()` names what was asked, the cause and the status.
class CLFERRY_API Error : public std::runtime_error {
 public:
  /// A `status` other than `CL_SUCCESS` is appended to the message by name.
  Error(ErrorCode code, const std::string& message, cl_int status = CL_SUCCESS);

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

  /// The OpenCL status behind the error, or `CL_SUCCESS` if the driver had no part in it.
  [[nodiscard]] cl_int status() const noexcept { return status_; }

 private:
  ErrorCode code_;
  cl_int status_;
};

/// An OpenCL status as people search for it: "CL_OUT_OF_RESOURCES (-5)".
[[nodiscard]] CLFERRY_API std::string status_name(cl_int status);

}  // namespace clferry
