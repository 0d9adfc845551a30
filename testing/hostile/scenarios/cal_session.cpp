#include "cal_session.hpp"

#include <calcl.h>

#include <chrono>
#include <string>
#include <thread>

#include "scenario.hpp"

namespace clferry::hostile {
namespace {

constexpr const char* kKernelIl = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_cb cb0[1]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
sample_resource(0)_sampler(0) r0, v0.xy
sample_resource(1)_sampler(1) r1, v0.xy
ixor r1, r1, cb0[0]
iadd o0, r0, r1
end
)";

CALresult load_kernel(CALmodule* module, CALcontext context) {
  CALobject object = nullptr;
  CALimage image = nullptr;
  if (calclCompile(&object, CAL_LANGUAGE_IL, kKernelIl, CAL_TARGET_CYPRESS) != CAL_RESULT_OK ||
      calclLink(&image, &object, 1) != CAL_RESULT_OK) {
    throw Mismatch(std::string("valid IL was refused: ") + calclGetErrorString());
  }
  calclFreeObject(object);
  const CALresult result = calModuleLoad(module, context, image);
  calclFreeImage(image);
  return result;
}

}  // namespace

void require_ok(CALresult result, const char* call) {
  if (result == CAL_RESULT_OK) return;
  const std::string reason = calGetErrorString();
  if (reason.empty()) throw Mismatch(std::string(call) + " failed and gave no reason");
  throw CalError(call + (": " + reason));
}

CalSession::CalSession() {
  require_ok(calInit(), "calInit");
  try {
    open();
  } catch (...) {
    close();
    throw;
  }
}

CalSession::~CalSession() { close(); }

void CalSession::open() {
  require_ok(calDeviceOpen(&device, 0), "calDeviceOpen");
  require_ok(calCtxCreate(&context, device), "calCtxCreate");
  require_ok(load_kernel(&module_, context), "calModuleLoad");
  require_ok(calModuleGetEntry(&kernel, context, module_, "main"), "calModuleGetEntry");
  CALextproc address = nullptr;
  require_ok(calExtGetProc(&address, CAL_EXT_RES_CREATE, "calResCreate2D"), "calExtGetProc");
  create_resource = reinterpret_cast<PFNCALRESCREATE2D>(address);
}

void CalSession::close() {
  if (module_ != 0) calModuleUnload(context, module_);
  if (context != 0) calCtxDestroy(context);
  if (device != 0) calDeviceClose(device);
  calShutdown();
}

void CalSession::bind(const char* name, CALmem memory) const {
  CALname handle = 0;
  require_ok(calModuleGetName(&handle, context, module_, name), "calModuleGetName");
  require_ok(calCtxSetMem(context, handle, memory), "calCtxSetMem");
}

CALresult CalSession::poll(CALevent event) const {
  for (;;) {
    const CALresult result = calCtxIsEventDone(context, event);
    if (result != CAL_RESULT_PENDING) return result;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

}  // namespace clferry::hostile
