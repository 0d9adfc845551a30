#pragma once

#include <clferry/device_info.hpp>
#include <support/command_line.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <optional>
#include <string>

namespace overlap {

/// AMD's CL_MEM_USE_PERSISTENT_MEM_AMD: device memory that the host can write.
inline constexpr cl_mem_flags kPersistentMemory = 1 << 6;

/// The command line, which is that of AMD's TransferOverlap.
struct Flags {
  unsigned iterations = 5;
  unsigned skip = 2;
  std::optional<unsigned> kernel_passes = {};
  std::optional<std::size_t> bytes = {};
  unsigned wavefronts = 7;
  cl_mem_flags input_flags = CL_MEM_READ_ONLY | kPersistentMemory;
  bool no_overlap = false;
  bool log = false;
  bool verify = false;
  bool quiet = false;
  bool timing = false;
  std::optional<unsigned> platform_index = {};
  std::optional<unsigned> device_index = {};
  std::string device = {};
  std::string timeline_path = {};
};

[[nodiscard]] Flags read_flags(clferry::support::Arguments arguments);

/// The selector for `Engine::open` that --device, -p and -d come to.
[[nodiscard]] std::string device_selector(const Flags& flags);

}  // namespace overlap
