#pragma once

#include "pci.hpp"

#include <clferry/device_info.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace clferry::check {

/// In bytes per second. `both` counts the two directions together.
struct Rates {
  double up = 0;
  double down = 0;
  double both = 0;
};

struct Measurements {
  std::size_t copy_bytes = 0;
  /// Through the engine, from pinned memory. Empty if no memory could be pinned.
  std::optional<Rates> pinned = {};
  /// From ordinary memory: through the engine, and by plain OpenCL calls.
  Rates engine = {};
  Rates driver = {};
  /// One thread's `memcpy`, in bytes per second.
  double core_copy_rate = 0;
  /// For 4 KiB up and back.
  double engine_latency_seconds = 0;
  double driver_latency_seconds = 0;
  /// Of a copy and a kernel that start together, the share of the shorter that was hidden.
  double upload_overlap = 0;
  double download_overlap = 0;
  std::uint64_t checked_bytes = 0;
};

/// All that `clferry check` has found out about one device.
struct Result {
  std::size_t index = 0;
  DeviceInfo device = {};
  unsigned cores = 0;
  PciFacts pci = {};
  bool driver_can_pin = true;
  /// Empty if the check could not finish, and `failure` then says why.
  std::optional<Measurements> measured = {};
  std::string failure = {};
  bool has_wrong_bytes = false;
};

}  // namespace clferry::check
