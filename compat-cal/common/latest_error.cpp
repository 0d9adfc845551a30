// The text behind calGetErrorString and calclGetErrorString.

#include "entry_point.hpp"

#include <clferry/detail/process.hpp>

#include <array>
#include <cstdio>
#include <mutex>
#include <new>

namespace clferry::cal {
namespace {

// Nothing here has a destructor, since programs call CAL while statics are being destroyed.
using Message = std::array<char, 8192>;

thread_local Message thread_message;
thread_local bool thread_has_failed = false;
Message process_message = {"No error"};
std::timed_mutex process_message_mutex;
[[maybe_unused]] const bool kHeldAcrossFork =
    (detail::process::hold_across_fork(process_message_mutex), true);

void keep(const char* function, const char* cause) {
  std::snprintf(thread_message.data(), thread_message.size(), "%s: %s", function, cause);
  thread_has_failed = true;
  const std::lock_guard lock(process_message_mutex);
  process_message = thread_message;
}

}  // namespace

CALresult record_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    keep(function, refusal.what());
    return refusal.code();
  } catch (const std::bad_alloc&) {
    keep(function, "the host is out of memory");
  } catch (const std::exception& error) {
    keep(function, error.what());
  } catch (...) {
    keep(function, "an exception of an unknown type was thrown");
  }
  return CAL_RESULT_ERROR;
}

const char* latest_error() noexcept {
  if (!thread_has_failed) {
    const std::lock_guard lock(process_message_mutex);
    thread_message = process_message;
  }
  return thread_message.data();
}

}  // namespace clferry::cal
