#include <clferry/activity.hpp>
#include <clferry/device_info.hpp>
#include <clferry/route.hpp>

namespace clferry {

std::string_view to_string(Path path) noexcept {
  switch (path) {
    case Path::none:
      return "none";
    case Path::pinned:
      return "pinned";
    case Path::staged:
      return "staged";
    case Path::driver:
      return "driver";
    case Path::zero_copy:
      return "zero-copy";
    case Path::on_device:
      return "on-device";
    case Path::on_host:
      return "on-host";
  }
  return "unknown";
}

std::string_view to_string(Activity::Kind kind) noexcept {
  switch (kind) {
    case Activity::Kind::upload:
      return "upload";
    case Activity::Kind::kernel:
      return "kernel";
    case Activity::Kind::download:
      return "download";
    case Activity::Kind::device_copy:
      return "device copy";
    case Activity::Kind::host_copy:
      return "host copy";
  }
  return "unknown";
}

std::string_view to_string(DeviceKind kind) noexcept {
  switch (kind) {
    case DeviceKind::discrete_gpu:
      return "discrete GPU";
    case DeviceKind::integrated_gpu:
      return "integrated GPU";
    case DeviceKind::accelerator:
      return "accelerator";
    case DeviceKind::cpu:
      return "CPU";
  }
  return "unknown";
}

}  // namespace clferry
