// The C interface to devices, engines and the log.

#include <clferry/log.hpp>
#include <clferry/version.hpp>

#include "api/c/handles.hpp"

#include <string>

namespace clferry::c {
namespace {

/// The constant for a C++ enumerator, where the constants count from 1 so that zero means unset.
template <class Enum>
std::int32_t from_one(Enum value) {
  return static_cast<std::int32_t>(value) + 1;
}

template <class Enum>
std::optional<Enum> unless_unset(std::int32_t value, std::int32_t last, std::string_view name) {
  if (value == 0) return std::nullopt;
  return enumerator<Enum>(value, 1, last, name);
}

HostQueue host_queue_of(const clferry_host_queue& given) {
  HostQueue queue{given.queue};
  if (given.acquire != nullptr) queue.acquire = [given] { given.acquire(given.user_data); };
  if (given.release != nullptr) queue.release = [given] { given.release(given.user_data); };
  return queue;
}

void write_info(clferry_device_info* given, const DeviceInfo& info) {
  write_struct(given,
               {.struct_size = 0,
                .id = info.id,
                .name = info.name.c_str(),
                .vendor = info.vendor.c_str(),
                .platform = info.platform.c_str(),
                .version = info.version.c_str(),
                .driver_version = info.driver_version.c_str(),
                .max_allocation_bytes = info.max_allocation_bytes,
                .memory_bytes = info.memory_bytes,
                .kind = static_cast<clferry_device_kind>(info.kind),
                .compute_units = info.compute_units,
                .clock_mhz = info.clock_mhz,
                .shares_host_memory = info.shares_host_memory,
                .has_fp64 = info.has_fp64,
                .has_images = info.has_images,
                .path = static_cast<clferry_path>(info.route.path),
                .queues = from_one(info.queues),
                .path_reason = literal(info.route.reason),
                .queues_reason = literal(info.queues_reason)},
               "info");
}

clferry_statistics statistics_of(const Statistics& all) {
  return {.struct_size = 0,
          .bytes_pinned = all.bytes.pinned,
          .bytes_staged = all.bytes.staged,
          .bytes_driver = all.bytes.driver,
          .bytes_zero_copy = all.bytes.zero_copy,
          .bytes_on_device = all.bytes.on_device,
          .bytes_on_host = all.bytes.on_host,
          .pool_held_bytes = all.pool.held_bytes,
          .pool_used_bytes = all.pool.used_bytes,
          .pool_peak_held_bytes = all.pool.peak_held_bytes,
          .pool_peak_staging_bytes = all.pool.peak_staging_bytes,
          .pool_limit_bytes = all.pool.limit_bytes,
          .pool_allocations = all.pool.allocations,
          .pool_reuses = all.pool.reuses,
          .fallbacks_pinning = all.fallbacks.pinning,
          .fallbacks_placement = all.fallbacks.placement};
}

}  // namespace

Options options_of(const clferry_options* pointer) {
  if (pointer == nullptr) return {};
  const clferry_options given = read_struct(pointer, "options");
  Options options;
  options.path = unless_unset<PathMode>(given.path, CLFERRY_PATH_MODE_DRIVER, "path");
  options.queues = unless_unset<QueueMode>(given.queues, CLFERRY_QUEUE_MODE_SINGLE, "queues");
  options.log = unless_unset<LogLevel>(given.log, CLFERRY_LOG_LEVEL_DEBUG, "log");
  if (given.threads != 0) options.threads = given.threads;
  if (given.pinned_limit_bytes != 0) options.pinned_limit_bytes = given.pinned_limit_bytes;
  if (given.trace != nullptr) options.trace = given.trace;
  options.profiling = given.profiling != 0;
  if (given.compute_queue != nullptr)
    options.compute_queue = host_queue_of(read_struct(given.compute_queue, "compute_queue"));
  return options;
}

}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_set_log_callback(clferry_log_callback callback,
                                                     void* user_data) {
  return entry_point(__func__, [&] {
    if (callback == nullptr) return clferry::set_log_callback({});
    clferry::set_log_callback([=](clferry::LogLevel level, std::string_view message) {
      callback(user_data, from_one(level), std::string(message).c_str());
    });
  });
}

const char* CLFERRY_CALL clferry_version() { return literal(clferry::version()); }

clferry_status CLFERRY_CALL clferry_list_devices(const clferry_options* options,
                                                 clferry_device_list** list) {
  return create(__func__, list, [&] { return clferry::list_devices(options_of(options)); });
}

clferry_status CLFERRY_CALL clferry_device_list_get_count(const clferry_device_list* list,
                                                          size_t* count) {
  return get(__func__, count, [&] { return value_of(list, "list").size(); });
}

clferry_status CLFERRY_CALL clferry_device_list_get_info(const clferry_device_list* list,
                                                         size_t index, clferry_device_info* info) {
  return entry_point(__func__, [&] {
    const auto& devices = value_of(list, "list");
    if (index >= devices.size())
      reject("there is no device {} in a list of {}", index, devices.size());
    write_info(info, devices[index]);
  });
}

clferry_status CLFERRY_CALL clferry_device_list_release(clferry_device_list* list) {
  return release(__func__, list);
}

clferry_status CLFERRY_CALL clferry_select_device(const char* selector,
                                                  const clferry_options* options,
                                                  cl_device_id* device) {
  return get(__func__, device, [&] {
    return clferry::select_device(optional_text(selector), options_of(options)).id;
  });
}

clferry_status CLFERRY_CALL clferry_engine_open(const char* selector,
                                                const clferry_options* options,
                                                clferry_engine** engine) {
  return create(__func__, engine, [&] {
    return clferry::Engine::open(optional_text(selector), options_of(options));
  });
}

clferry_status CLFERRY_CALL clferry_engine_attach(cl_context context, cl_device_id device,
                                                  const clferry_options* options,
                                                  clferry_engine** engine) {
  return create(__func__, engine,
                [&] { return clferry::Engine::attach(context, device, options_of(options)); });
}

clferry_status CLFERRY_CALL clferry_engine_release(clferry_engine* engine) {
  return release(__func__, engine);
}

clferry_status CLFERRY_CALL clferry_engine_get_context(const clferry_engine* engine,
                                                       cl_context* context) {
  return get(__func__, context, [&] { return engine_of(engine).context(); });
}

clferry_status CLFERRY_CALL clferry_engine_get_device(const clferry_engine* engine,
                                                      cl_device_id* device) {
  return get(__func__, device, [&] { return engine_of(engine).device(); });
}

clferry_status CLFERRY_CALL clferry_engine_get_info(const clferry_engine* engine,
                                                    clferry_device_info* info) {
  return entry_point(__func__, [&] { write_info(info, engine_of(engine).info()); });
}

clferry_status CLFERRY_CALL clferry_engine_get_statistics(const clferry_engine* engine,
                                                          clferry_statistics* statistics) {
  return entry_point(__func__, [&] {
    write_struct(statistics, statistics_of(engine_of(engine).statistics()), "statistics");
  });
}

clferry_status CLFERRY_CALL clferry_trim(const clferry_engine* engine) {
  return entry_point(__func__, [&] { engine_of(engine).trim(); });
}
