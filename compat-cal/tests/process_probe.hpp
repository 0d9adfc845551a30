#pragma once

// What the parts of cal_process_probe share.

#define CLFERRY_CAL_NO_INLINE
#include <cal.h>
#include <cal_ext.h>
#include <calcl.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace clferry::cal::probe {

// Each system's file has these.

/// Loads "aticalrt" or "aticalcl" privately.
void* load(const std::string& folder, const std::string& name);
void* find(void* library, const char* function);
void unload(void* library);
/// Returns false for a mode that it does not know.
bool run_mode_of_system(const std::string& mode);

inline void* runtime = nullptr;
inline void* compiler = nullptr;

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", what);
  std::_Exit(1);
}

#define FROM(library, function) reinterpret_cast<decltype(&(function))>(find(library, #function))
#define RT(function, ...) require(FROM(runtime, function)(__VA_ARGS__) == CAL_RESULT_OK, #function)
#define CL(function, ...) require(FROM(compiler, function)(__VA_ARGS__) == CAL_RESULT_OK, #function)

inline constexpr CALuint kSide = 2048;

/// Constructed before CAL starts, so it is destroyed after the driver's own statics.
struct Program {
  ~Program() {
    if (!cleans_up) return;
    require(FROM(runtime, calCtxIsEventDone)(context, event) == CAL_RESULT_OK, "the last event");
    CALevent late = 0;
    require(FROM(runtime, calMemCopy)(&late, context, mems[0], mems[1], 0) == CAL_RESULT_ERROR,
            "a copy with no driver");
    RT(calResUnmap, left_mapped);
    void* mapped = nullptr;
    CALuint pitch = 0;
    RT(calResMap, &mapped, &pitch, local, 0);
    require(static_cast<CALuint*>(mapped)[kSide * kSide - 1] == 1, "a local resource's contents");
    RT(calCtxReleaseMem, context, mems[1]);
    RT(calResFree, created);
    require(memory()[kSide * kSide - 1] == 0, "the launch's result");
    RT(calCtxDestroy, context);
    RT(calShutdown);
    require(FROM(runtime, calDeviceClose)(device) == CAL_RESULT_NOT_INITIALIZED,
            "a call after calShutdown");
    std::printf("cleaned up; %s\n", FROM(runtime, calGetErrorString)());
  }

  CALuint* memory() {
    return reinterpret_cast<CALuint*>((reinterpret_cast<std::size_t>(block.data()) + 255) / 256 *
                                      256);
  }

  void start_copies() {
    RT(calInit);
    RT(calDeviceOpen, &device, 0);
    RT(calCtxCreate, &context, device);
    CALextproc create = nullptr;
    RT(calExtGetProc, &create, CAL_EXT_RES_CREATE, "calResCreate2D");
    require(reinterpret_cast<PFNCALRESCREATE2D>(create)(&created, device, memory(), kSide, kSide,
                                                        CAL_FORMAT_UINT_1, 4 * kSide * kSide,
                                                        0) == CAL_RESULT_OK,
            "calResCreate2D");
    RT(calResAllocLocal2D, &local, device, kSide, kSide, CAL_FORMAT_UINT_1, 0);
    void* mapped = nullptr;
    CALuint pitch = 0;
    RT(calResAllocLocal1D, &left_mapped, device, 1, CAL_FORMAT_UINT_1, 0);
    RT(calResMap, &mapped, &pitch, left_mapped, 0);
    RT(calCtxGetMem, &mems[0], context, local);
    RT(calCtxGetMem, &mems[1], context, created);
    RT(calMemCopy, &event, context, mems[1], mems[0], 0);
    while (FROM(runtime, calCtxIsEventDone)(context, event) == CAL_RESULT_PENDING) {
    }
    memory()[0] = 2;
    for (int copies = 0; copies < 8; ++copies) RT(calMemCopy, &event, context, mems[0], mems[1], 0);
  }

  std::vector<CALuint> block = std::vector<CALuint>(kSide * kSide + 64, 1);
  bool cleans_up = false;
  CALdevice device = 0;
  CALcontext context = 0;
  CALresource created = 0;
  CALresource local = 0;
  CALresource left_mapped = 0;
  CALmem mems[2] = {};
  CALevent event = 0;
};

inline Program program;

}  // namespace clferry::cal::probe
