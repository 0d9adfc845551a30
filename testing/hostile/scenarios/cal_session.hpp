#pragma once

#include <cal.h>
#include <cal_ext.h>

#include <stdexcept>

namespace clferry::hostile {

/// A CAL call that did not return CAL_RESULT_OK, with what calGetErrorString said.
class CalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws `CalError` for a failure that CAL explains, and `Mismatch` for one that it does not.
void require_ok(CALresult result, const char* call);

/// CAL from calInit to calShutdown, with a context and the kernel `o0 = i0 + (i1 ^ cb0[0])` on
/// four 32-bit integers.
class CalSession {
 public:
  CalSession();
  ~CalSession();
  CalSession(const CalSession&) = delete;
  CalSession& operator=(const CalSession&) = delete;

  /// Binds memory to one of the kernel's names.
  void bind(const char* name, CALmem memory) const;
  /// Polls, as old programs do, until the event is no longer pending.
  CALresult poll(CALevent event) const;

  CALdevice device = 0;
  CALcontext context = 0;
  CALfunc kernel = 0;
  PFNCALRESCREATE2D create_resource = nullptr;

 private:
  void open();
  void close();

  CALmodule module_ = 0;
};

}  // namespace clferry::hostile
