// Starting and stopping, and the calls that need neither.

#include "image_handle.hpp"
#include "runtime.hpp"
#include "system.hpp"

#include <clferry/log.hpp>
#include <clferry/size.hpp>

using namespace clferry;
using namespace clferry::cal;

namespace {

constexpr const char* kCreatedLimitVariable = "CLFERRY_CAL_PINNED_LIMIT";

std::size_t half_of_ram_bytes() { return detail::system::usable_memory_bytes() / 2; }

std::size_t created_limit_bytes() {
  const std::string text = setting(kCreatedLimitVariable);
  return text.empty() ? half_of_ram_bytes() : parse_size(text, kCreatedLimitVariable);
}

}  // namespace

CALresult CALAPIENTRY calInit() {
  const CALresult result = counted(__func__, [] {
    const Call call;
    if (call->initialized)
      refuse(CAL_RESULT_ALREADY, "CAL is initialized already, and can be used as it is");
    call->created_memory = std::make_shared<Budget>(
        "calResCreate memory", created_limit_bytes(),
        fmt::format("free such resources, or raise {}", kCreatedLimitVariable));
    call->remote_memory = std::make_shared<Budget>("remote memory", half_of_ram_bytes(),
                                                   "free other resources first");
    call->folders = KernelFolders::from_environment();
    call->listed = list_cal_devices();
    call->initialized = true;
  });
  // Many programs fall back to the CPU without saying why.
  if (result == CAL_RESULT_ERROR) log(LogLevel::warn, latest_error());
  return result;
}

CALresult CALAPIENTRY calShutdown() {
  return entry(__func__, [](Call& call) {
    while (!call->devices.all().empty()) call.close_device(call->devices.all().begin()->first);
    call->initialized = false;
  });
}

CALresult CALAPIENTRY calGetVersion(CALuint* major, CALuint* minor, CALuint* imp) {
  return logged(__func__, [&] { report_version(major, minor, imp); });
}

const CALchar* CALAPIENTRY calGetErrorString() {
  count_usage(Usage::Table::calls, __func__);
  return latest_error();
}

CALresult CALAPIENTRY calImageRead(CALimage* image, const CALvoid* buffer, CALuint size) {
  clear(image);
  return logged(__func__, [&] {
    require_pointer(image, "image");
    require_pointer(buffer, "buffer");
    *image = new_image_handle<CALimage>(read_image({static_cast<const std::byte*>(buffer), size}));
  });
}

CALresult CALAPIENTRY calImageFree(CALimage image) {
  return logged(__func__, [&] { free_image_handle(image); });
}
