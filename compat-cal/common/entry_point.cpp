#include "entry_point.hpp"

namespace clferry::cal {

void require_pointer(const void* pointer, const char* parameter) {
  if (pointer == nullptr) {
    refuse(CAL_RESULT_INVALID_PARAMETER, "'{}' is a null pointer; pass a valid address", parameter);
  }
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
