#pragma once

// Telling whether an OpenCL device and a graphics device are the same hardware.

#include <clferry/engine.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace clferry::detail {

/// What a graphics API says of its hardware.
struct Adapter {
  std::optional<std::array<std::uint8_t, 16>> uuid = {};
  std::optional<std::array<std::uint8_t, 8>> luid = {};
  /// The PCI vendor's number; zero if it is not known.
  std::uint32_t vendor_id = 0;
};

/// In ascending order of certainty.
enum class AdapterMatch {
  different,
  same_vendor,  ///< The driver gives no identifier that could tell more.
  same,
};

[[nodiscard]] AdapterMatch match_of(cl_device_id device, const Adapter& adapter);

/// Opens the device that matches best, or the default one if none does.
[[nodiscard]] Engine open_engine_on(const Adapter& adapter, const Options& options);

}  // namespace clferry::detail
