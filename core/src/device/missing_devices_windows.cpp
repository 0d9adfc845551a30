#include "device/missing_devices.hpp"

namespace clferry::detail {

std::string_view driver_advice() { return "install your GPU's driver from its maker"; }

// The loader finds the drivers through the display adapters, and tells nothing of those it rejects.
std::string why_drivers_did_not_start() { return {}; }

}  // namespace clferry::detail
