#include "harness/cal_session.hpp"

#include <support/system.hpp>

#include <cal_ext_opencl.h>
#include <calcl.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace clferry::bench {
namespace {

constexpr std::size_t kElementBytes = 16;

void check_cal(CALresult result, const CALchar*(CALAPIENTRY* error_string)() = calGetErrorString) {
  if (result != CAL_RESULT_OK) throw std::runtime_error(error_string());
}

template <class Pointer>
Pointer extension(CALextid id, const char* name) {
  CALextproc proc = nullptr;
  check_cal(calExtGetProc(&proc, id, name));
  return reinterpret_cast<Pointer>(proc);
}

/// One row if that can hold `bytes`, else as many full ones as do.
CALdomain shape_of(std::size_t bytes) {
  const std::size_t elements = bytes / kElementBytes;
  const std::size_t width = std::min<std::size_t>(elements, 4096);
  return {0, 0, static_cast<CALuint>(width), static_cast<CALuint>(elements / width)};
}

}  // namespace

CalResource::CalResource(std::shared_ptr<CalSession> session, CALresource resource,
                         std::size_t bytes)
    : session_(std::move(session)), resource_(resource), bytes_(bytes) {
  check_cal(calCtxGetMem(&mem_, session_->context(), resource));
}

CalResource::~CalResource() {
  if (!session_) return;
  calCtxReleaseMem(session_->context(), mem_);
  calResFree(resource_);
}

void CalResource::visit(const std::function<void(std::span<std::byte>)>& visitor) const {
  void* memory = nullptr;
  CALuint pitch = 0;
  check_cal(calResMap(&memory, &pitch, resource_, 0));
  visitor({static_cast<std::byte*>(memory), bytes_});
  check_cal(calResUnmap(resource_));
}

std::shared_ptr<CalSession> CalSession::open(const DeviceInfo& device) {
  static std::weak_ptr<CalSession> current;
  if (auto session = current.lock()) return session;
  auto session = std::make_shared<CalSession>();
  support::set_variable("CLFERRY_DEVICE", device.name);
  check_cal(calInit());
  check_cal(calDeviceOpen(&session->device_, 0));
  check_cal(calCtxCreate(&session->context_, session->device_));
  current = session;
  return session;
}

CalSession::~CalSession() { calShutdown(); }

CalResource CalSession::local(std::size_t bytes) {
  const CALdomain shape = shape_of(bytes);
  CALresource resource = 0;
  check_cal(
      calResAllocLocal2D(&resource, device_, shape.width, shape.height, CAL_FORMAT_UINT_4, 0));
  return {shared_from_this(), resource, bytes};
}

CalResource CalSession::remote(std::size_t bytes) {
  const CALdomain shape = shape_of(bytes);
  CALresource resource = 0;
  check_cal(
      calResAllocRemote2D(&resource, &device_, 1, shape.width, shape.height, CAL_FORMAT_UINT_4, 0));
  return {shared_from_this(), resource, bytes};
}

CalResource CalSession::create(std::span<std::byte> memory) {
  const CALdomain shape = shape_of(memory.size());
  CALresource resource = 0;
  check_cal(extension<PFNCALRESCREATE2D>(CAL_EXT_RES_CREATE, "calResCreate2D")(
      &resource, device_, memory.data(), shape.width, shape.height, CAL_FORMAT_UINT_4,
      static_cast<CALuint>(memory.size()), 0));
  return {shared_from_this(), resource, memory.size()};
}

CALfunc CalSession::load(const char* source,
                         const std::map<std::string, const CalResource*>& bindings) const {
  CALobject object = nullptr;
  CALimage image = nullptr;
  CALmodule module = 0;
  check_cal(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS),
            calclGetErrorString);
  check_cal(calclLink(&image, &object, 1), calclGetErrorString);
  check_cal(calModuleLoad(&module, context_, image));
  calclFreeImage(image);
  calclFreeObject(object);
  for (const auto& [text, resource] : bindings) {
    CALname name = 0;
    check_cal(calModuleGetName(&name, context_, module, text.c_str()));
    check_cal(calCtxSetMem(context_, name, resource->mem()));
  }
  CALfunc func = 0;
  check_cal(calModuleGetEntry(&func, context_, module, "main"));
  return func;
}

CALevent CalSession::copy(const CalResource& source, const CalResource& destination) const {
  CALevent event = 0;
  check_cal(calMemCopy(&event, context_, source.mem(), destination.mem(), 0));
  return event;
}

CALevent CalSession::launch(CALprogramGrid grid) const {
  CALevent event = 0;
  check_cal(calCtxRunProgramGrid(&event, context_, &grid));
  return event;
}

void CalSession::spin_on(CALevent event) const {
  CALresult result = CAL_RESULT_PENDING;
  while (result == CAL_RESULT_PENDING) result = calCtxIsEventDone(context_, event);
  check_cal(result);
}

void CalSession::wait_for_upload(const CalResource& local) const {
  // A loan waits for all that uses a resource, and copies nothing.
  cl_mem buffer = nullptr;
  CALevent returned = 0;
  check_cal(extension<PFNCALCTXLENDMEM>(CAL_EXT_OPENCL, "calCtxLendMem")(&buffer, nullptr, context_,
                                                                         local.mem()));
  check_cal(extension<PFNCALCTXRETURNMEM>(CAL_EXT_OPENCL, "calCtxReturnMem")(&returned, context_,
                                                                             local.mem()));
  spin_on(returned);
}

}  // namespace clferry::bench
