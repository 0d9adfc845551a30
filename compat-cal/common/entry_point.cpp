#include "entry_point.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <new>

namespace clferry::cal {
namespace {

// Nothing here has a destructor, since programs call CAL while statics are being destroyed.
using Sentence = std::array<char, 8192>;

thread_local Sentence thread_sentence;
thread_local bool thread_has_failed = false;
std::mutex process_sentence_mutex;
Sentence process_sentence = {"No error"};

void keep(const char* function, const char* cause) {
  std::snprintf(thread_sentence.data(), thread_sentence.size(), "%s: %s", function, cause);
  thread_has_failed = true;
  const std::lock_guard lock(process_sentence_mutex);
  process_sentence = thread_sentence;
}

}  // namespace

void require_pointer(const void* pointer, const char* parameter) {
  if (pointer == nullptr) {
    refuse(CAL_RESULT_INVALID_PARAMETER, "'{}' is a null pointer; pass a valid address", parameter);
  }
}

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
    const std::lock_guard lock(process_sentence_mutex);
    thread_sentence = process_sentence;
  }
  return thread_sentence.data();
}

void report_version(CALuint* major, CALuint* minor, CALuint* build) {
  clear(major, minor, build);
  require_pointer(major, "major");
  require_pointer(minor, "minor");
  require_pointer(build, "imp");
  // Programs turn asynchronous copies off below build 815, and workarounds on up to 900.
  *major = 1;
  *minor = 4;
  *build = 1848;
}

}  // namespace clferry::cal
