#pragma once

// How errors cross the C interface: exceptions leave as statuses, and the statuses of the caller's
// callbacks come back in as exceptions.

#include <clferry/clferry.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clferry::c {

/// What the C interface reports of an exception.
struct Failure {
  clferry_status status = CLFERRY_SUCCESS;
  cl_int opencl_status = CL_SUCCESS;
  const char* message = "";  ///< Lasts as long as the exception.
};

[[nodiscard]] Failure failure_of(const std::exception_ptr& error) noexcept;

/// Makes the exception that is being handled this thread's last error, and returns its status.
[[nodiscard]] clferry_status record_exception(std::string_view function) noexcept;

/// Runs the body of the exported `function`, so that no exception leaves it.
template <class Body>
[[nodiscard]] clferry_status entry_point(std::string_view function, Body&& body) noexcept {
  try {
    body();
    return CLFERRY_SUCCESS;
  } catch (...) {
    return record_exception(function);
  }
}

/// Whether a callback may return an OpenCL status. Other callbacks use -1 in their own way.
enum class Returns { own_status, opencl_status };

/// How many calls have failed on this thread.
[[nodiscard]] unsigned failure_count() noexcept;

/// Throws for the callback `name`, which has returned `status`. If a call failed in the callback
/// with that status, the exception repeats that call's error.
[[noreturn]] void throw_callback_failure(std::string_view name, clferry_status status,
                                         Returns returns, bool a_call_failed);

/// Never returns if the exception that is being handled is the end of the thread.
void block_if_thread_exits() noexcept;

/// Runs one of the caller's callbacks, and throws if it returns anything but zero.
template <class Call>
void run_callback(std::string_view name, Returns returns, Call&& call) {
  const unsigned failures_before = failure_count();
  clferry_status status = CLFERRY_SUCCESS;
  try {
    status = call();
  } catch (...) {
    block_if_thread_exits();
    throw;
  }
  if (status != CLFERRY_SUCCESS)
    throw_callback_failure(name, status, returns, failure_count() != failures_before);
}

}  // namespace clferry::c
