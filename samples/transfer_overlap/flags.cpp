#include "flags.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <vector>

namespace overlap {
namespace {

namespace support = clferry::support;

constexpr unsigned kMostLoops = 1'000'000;

std::size_t read_size(const std::string& text) {
  constexpr std::size_t kStepBytes = 1024;
  return std::max(kStepBytes, support::parse_bytes(text, "--size") / kStepBytes * kStepBytes);
}

cl_mem_flags read_memory_flag(const std::string& text) {
  constexpr std::array<cl_mem_flags, 5> kByNumber = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY,
                                                     CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR,
                                                     kPersistentMemory};
  return kByNumber.at(support::parse_number(text, "--inMemFlag", 0, kByNumber.size() - 1));
}

cl_platform_id platform_at(unsigned index) {
  cl_uint count = 0;
  support::check(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  support::check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  if (index >= count) {
    throw std::runtime_error(
        fmt::format("there is no platform {}: they are numbered 0 to {}", index, count - 1));
  }
  return platforms[index];
}

cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  support::check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr),
                 "clGetDeviceInfo");
  return platform;
}

bool says(const std::string& selector, const char* word) {
  return strcasecmp(selector.c_str(), word) == 0;
}

bool is_kind(const clferry::DeviceInfo& device, const std::string& kind) {
  using clferry::DeviceKind;
  if (says(kind, "cpu")) return device.kind == DeviceKind::cpu;
  return kind.empty() || device.kind == DeviceKind::discrete_gpu ||
         device.kind == DeviceKind::integrated_gpu;
}

}  // namespace

Flags read_flags(support::Arguments arguments) {
  Flags flags;
  cl_mem_flags input_flags = 0;
  const auto number_into = [](std::optional<unsigned>& value, const char* name, unsigned least) {
    return [&value, name, least](const std::string& text) {
      value = support::parse_number(text, name, least, kMostLoops);
    };
  };

  support::CommandLine line(
      "transfer_overlap", "",
      "Takes the same data through a kernel and back in four ways, checks every result, and shows\n"
      "how much of the copying each hides. The options are those of AMD's TransferOverlap.");
  line.number("iterations,i", "timed loops", flags.iterations, 1, kMostLoops);
  line.number("skip,s", "untimed loops before them", flags.skip, 0, kMostLoops);
  line.custom("kernelLoops,k", "N",
              "passes of the kernel over the data (default: as many as take the time of an upload)",
              number_into(flags.kernel_passes, "--kernelLoops", 0));
  line.custom("size,x", "SIZE",
              "bytes in a loop, rounded down to whole KiB (default 256 MiB; 32 MiB on a CPU)",
              [&](const std::string& text) { flags.bytes = read_size(text); });
  line.number("wavefronts,w", "groups of 64 work-items on each compute unit", flags.wavefronts, 1,
              4096);
  line.custom("inMemFlag,I", "N",
              "a flag for the mapped method's input; repeat it to combine them: 0 READ_ONLY, "
              "1 WRITE_ONLY, 2 READ_WRITE, 3 ALLOC_HOST_PTR, 4 USE_PERSISTENT_MEM_AMD "
              "(default 0 and 4)",
              [&](const std::string& text) { input_flags |= read_memory_flag(text); });
  line.flag("noOverlap,n", "wait for each command, and give the stream a single queue",
            flags.no_overlap);
  line.flag("log,l", "print the time of every loop", flags.log);
  line.flag("verify,e", "end with \"Passed!\"; results are checked with or without it",
            flags.verify);
  line.flag("quiet,q", "print only errors, and what -e, -l and -t ask for", flags.quiet);
  line.flag("timing,t", "add the time of each step to the table", flags.timing);
  line.device(flags.device);
  line.custom("platformId,p", "N", "use only this OpenCL platform",
              number_into(flags.platform_index, "--platformId", 0));
  line.custom("deviceId,d", "N", "the Nth of the devices that -p and --device cpu|gpu leave",
              number_into(flags.device_index, "--deviceId", 0));
  line.text("timeline", "FILE.svg", "draw the timelines as a picture too", flags.timeline_path);
  line.parse(arguments);

  if (std::popcount(input_flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE)) > 1) {
    throw support::UsageError("--inMemFlag takes only one of 0, 1 and 2");
  }
  if (input_flags != 0) flags.input_flags = input_flags;
  if ((flags.platform_index || flags.device_index) && !flags.device.empty() &&
      !says(flags.device, "cpu") && !says(flags.device, "gpu")) {
    throw support::UsageError("beside -p or -d, --device takes only cpu or gpu");
  }
  return flags;
}

std::string device_selector(const Flags& flags) {
  if (!flags.platform_index && !flags.device_index) return flags.device;

  const std::vector<clferry::DeviceInfo> devices = clferry::list_devices();
  cl_platform_id platform = flags.platform_index ? platform_at(*flags.platform_index) : nullptr;
  const unsigned wanted = flags.device_index.value_or(0);
  unsigned fitting = 0;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (platform != nullptr && platform_of(devices[index].id) != platform) continue;
    if (is_kind(devices[index], flags.device) && fitting++ == wanted) return std::to_string(index);
  }
  throw std::runtime_error(
      fmt::format("there is no device {} among the {} that fit; 'clferry devices' lists them all",
                  wanted, fitting));
}

}  // namespace overlap
