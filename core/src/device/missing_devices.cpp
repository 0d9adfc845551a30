#include "device/missing_devices.hpp"

#include <fmt/format.h>

namespace clferry::detail {

std::string explain_no_platform() {
  const std::string drivers = why_drivers_did_not_start();
  // A process loads only drivers of its own width, and most systems have none for 32 bits.
  if constexpr (sizeof(void*) == 4) {
    return fmt::format(
        "this is a 32-bit program, and no 32-bit OpenCL driver starts{}; install your GPU's 32-bit "
        "driver, or use a 64-bit build of the program",
        drivers);
  }
  if (drivers.empty()) return fmt::format("no OpenCL driver is installed; {}", driver_advice());
  return "no installed OpenCL driver starts" + drivers;
}

std::string explain_empty_platform(std::string_view platform_name) {
  if (platform_name != "rusticl") return fmt::format("; {} finds no device", platform_name);
  return "; Mesa's rusticl shows a device only once its driver is enabled, as with "
         "RUSTICL_ENABLE=radeonsi";
}

}  // namespace clferry::detail
