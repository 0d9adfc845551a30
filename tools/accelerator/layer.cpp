// The functions by which a loader finds an OpenCL layer.

#include "layer.hpp"

#include "copy_calls.hpp"
#include "counters.hpp"
#include "device_commands.hpp"
#include "events.hpp"
#include "host_memory.hpp"
#include "memory.hpp"
#include "queues.hpp"

#include <clferry/error.hpp>
#include <clferry/export.hpp>
#include <clferry/log.hpp>
#include <clferry/size.hpp>

#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace clferry::accelerator {

cl_icd_dispatch next = {};

// Below this, what the engine gains does not pay for the markers in the program's queue.
std::size_t least_bytes = std::size_t{2} << 20;
// Below this, the program's own thread would copy as fast as several.
std::size_t least_run_bytes = std::size_t{256} << 10;
std::optional<std::chrono::milliseconds> non_blocking_wait;
bool traces_commands = false;
bool profiles_commands = false;

namespace {

constexpr cl_uint kEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

std::chrono::milliseconds parse_milliseconds(std::string_view text, const char* name) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view unit = text.substr(static_cast<std::size_t>(end - text.data()));
  if (error != std::errc{} || (!unit.empty() && unit != "ms" && unit != " ms")) {
    throw Error(ErrorCode::invalid_argument, std::string(name) + " is \"" + std::string(text) +
                                                 "\"; give a whole number of milliseconds");
  }
  return std::chrono::milliseconds(count);
}

bool read_settings() {
  constexpr const char* kFrom = "CLFERRY_ACCELERATE_FROM";
  constexpr const char* kWait = "CLFERRY_ACCELERATE_WAIT_MS";
  const char* const trace = std::getenv("CLFERRY_TRACE");
  traces_commands = trace != nullptr && *trace != '\0';
  profiles_commands = traces_commands || counters().wants_times;
  try {
    if (const char* text = std::getenv(kFrom); text != nullptr && *text != '\0')
      least_run_bytes = least_bytes = std::max<std::size_t>(1, parse_size(text, kFrom));
    if (const char* text = std::getenv(kWait); text != nullptr && *text != '\0')
      non_blocking_wait = parse_milliseconds(text, kWait);
    return true;
  } catch (const Error& error) {
    log(LogLevel::error, std::string("nothing is accelerated: ") + error.what());
    return false;
  }
}

}  // namespace

cl_int answer(const void* value, std::size_t bytes, std::size_t room, void* out,
              std::size_t* bytes_out) {
  if (out != nullptr && bytes != 0) {
    if (room < bytes) return CL_INVALID_VALUE;
    std::memcpy(out, value, bytes);
  }
  if (bytes_out != nullptr) *bytes_out = bytes;
  return CL_SUCCESS;
}

}  // namespace clferry::accelerator

using namespace clferry::accelerator;

extern "C" {

CLFERRY_API cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* out,
                                  std::size_t* bytes_out) {
  static constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  static constexpr char kName[] = "clferry accelerator";
  if (name == CL_LAYER_API_VERSION) return answer(&kVersion, sizeof kVersion, room, out, bytes_out);
  if (name == CL_LAYER_NAME) return answer(kName, sizeof kName, room, out, bytes_out);
  return CL_INVALID_VALUE;
}

CLFERRY_API cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                               const cl_icd_dispatch** table_out) {
  if (target == nullptr || entries_out == nullptr || table_out == nullptr) return CL_INVALID_VALUE;
  // The layer may be listed twice, or found by two loaders in one process. The first has it.
  static std::atomic_flag claimed;
  if (claimed.test_and_set()) return CL_INVALID_OPERATION;

  static cl_icd_dispatch table;
  *entries_out = std::min(entries, kEntries);
  std::memcpy(&next, target, *entries_out * sizeof(void*));
  table = next;
  counters().layer_was_loaded = true;
  if (read_settings()) {
    intercept_memory(table);
    intercept_events(table);
    intercept_queues(table);
    intercept_copies(table);
    intercept_host_memory(table);
    intercept_device_commands(table);
  }
  *table_out = &table;
  return CL_SUCCESS;
}

// Khronos's loader ignores a layer without this since v2026.05.29. It forbids such a layer an exit
// handler because it unloads the layer, but this one is linked so that it stays loaded.
CLFERRY_API cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target,
                                             cl_uint* entries_out,
                                             const cl_icd_dispatch** table_out,
                                             const cl_properties* /*properties*/) {
  return clInitLayer(entries, target, entries_out, table_out);
}
}
