#include "api/c/entry_point.hpp"

#include "base/check.hpp"

#include <array>
#include <chrono>
#include <new>
#include <thread>

namespace clferry::c {
namespace {

/// It has no destructor, since programs make calls while their threads and statics are destroyed.
struct LastError {
  unsigned count;
  clferry_status status;
  cl_int opencl_status;
  std::array<char, 16384> message;
};
thread_local LastError last_error;

/// The failure that a callback of the caller's has reported.
class CallbackError final : public std::runtime_error {
 public:
  CallbackError(const std::string& message, clferry_status own, cl_int opencl = CL_SUCCESS)
      : std::runtime_error(message), status(own), opencl_status(opencl) {}

  clferry_status status;
  cl_int opencl_status;
};

clferry_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return CLFERRY_ERROR_INVALID_ARGUMENT;
    case ErrorCode::no_device:
      return CLFERRY_ERROR_NO_DEVICE;
    case ErrorCode::out_of_memory:
      return CLFERRY_ERROR_OUT_OF_MEMORY;
    case ErrorCode::build_failed:
      return CLFERRY_ERROR_BUILD_FAILED;
    case ErrorCode::driver:
      return CLFERRY_ERROR_DRIVER;
    case ErrorCode::cancelled:
      return CLFERRY_ERROR_CANCELLED;
    case ErrorCode::forked:
      return CLFERRY_ERROR_FORKED;
    case ErrorCode::file:
      return CLFERRY_ERROR_FILE;
  }
  return CLFERRY_ERROR_SYSTEM;
}

/// `message` must not point into the last error.
clferry_status keep(const Failure& failure, std::string_view function, std::string_view message) {
  auto& text = last_error.message;
  *fmt::format_to_n(text.data(), text.size() - 1, "{}{}{}", function, function.empty() ? "" : ": ",
                    message)
       .out = '\0';
  ++last_error.count;
  last_error.opencl_status = failure.opencl_status;
  return last_error.status = failure.status;
}

}  // namespace

Failure failure_of(const std::exception_ptr& error) noexcept {
  if (!error) return {};
  try {
    std::rethrow_exception(error);
  } catch (const Error& ours) {
    return {status_of(ours.code()), ours.status(), ours.what()};
  } catch (const CallbackError& reported) {
    return {reported.status, reported.opencl_status, reported.what()};
  } catch (const std::bad_alloc&) {
    return {CLFERRY_ERROR_OUT_OF_MEMORY, CL_SUCCESS, "the host is out of memory"};
  } catch (const std::exception& other) {
    return {CLFERRY_ERROR_SYSTEM, CL_SUCCESS, other.what()};
  } catch (...) {
    return {CLFERRY_ERROR_CALLBACK, CL_SUCCESS, "a callback threw an exception"};
  }
}

clferry_status record_exception(std::string_view function) noexcept {
  const Failure failure = failure_of(std::current_exception());
  // Many messages begin with the C++ name, such as "upload: ", which the C name then replaces.
  std::string_view message = failure.message;
  const std::size_t colon = message.find(": ");
  if (colon != std::string_view::npos && function.ends_with(message.substr(0, colon)))
    message.remove_prefix(colon + 2);
  return keep(failure, function, message);
}

unsigned failure_count() noexcept { return last_error.count; }

void throw_callback_failure(std::string_view name, clferry_status status, Returns returns,
                            bool a_call_failed) {
  if (a_call_failed && status == last_error.status) {
    throw CallbackError(fmt::format("{} failed: {}", name, last_error.message.data()), status,
                        last_error.opencl_status);
  }
  if (status < 0 && returns == Returns::opencl_status) throw detail::driver_error(status, name);
  throw CallbackError(fmt::format("{} returned {}", name, status), CLFERRY_ERROR_CALLBACK);
}

void block_if_thread_exits() noexcept {
  // A Python that is shutting down ends a thread that is still in a callback with pthread_exit,
  // which unwinds the stack with an exception that is not C++'s. To catch that aborts the process,
  // and the engine's own frames cannot let it pass, so the thread stays here until the process
  // ends.
  while (!std::current_exception()) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace clferry::c

const char* CLFERRY_CALL clferry_last_error() { return clferry::c::last_error.message.data(); }

cl_int CLFERRY_CALL clferry_last_opencl_status() { return clferry::c::last_error.opencl_status; }

clferry_status CLFERRY_CALL clferry_callback_error(const char* message) {
  return clferry::c::entry_point("", [&] {
    throw clferry::c::CallbackError(message != nullptr ? message : "no message was given",
                                    CLFERRY_ERROR_CALLBACK);
  });
}
