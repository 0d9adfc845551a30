#include "api/core.hpp"

#include <clferry/size.hpp>

namespace clferry::detail {
namespace {

/// How long each stage of exit waits for work in flight.
constexpr std::chrono::seconds kExitPatience{2};

/// On a CPU device, a thread that spins takes its core from the kernels.
Clock::duration linger_on(const Device& device) {
  return device.info.kind == DeviceKind::cpu ? Clock::duration{} : tuning::kIdleThreadSpin;
}

}  // namespace

std::shared_ptr<Core> Core::create(cl::Context context, cl_device_id id, const Options& options) {
  return {new Core(std::move(context), id, options), destroy};
}

Core::Core(cl::Context owned, cl_device_id id, const Options& options)
    : settings(resolve_settings(options)),
      logger{settings.log},
      device(describe_device(id, settings)),
      context(std::move(owned)),
      timeline(options.on_activity, settings.trace, device.info.name, logger),
      queues(context(), id, device.info.queues == QueueMode::single,
             options.profiling || timeline.enabled(), options.compute_queue),
      driver_memory(context(), device, queues, logger),
      pinned(driver_memory, settings.pinned_limit_bytes, logger),
      device_memory(driver_memory, device, pinned, logger),
      flip_kernel(context(), id, logger),
      copy_threads(settings.threads, linger_on(device)),
      scheduler(std::make_shared<Scheduler>(logger, [this] { return copy_threads.help(); })),
      callback_threads(linger_on(device)) {
  logger.write(
      LogLevel::info,
      fmt::format("{}: {} path ({}), {} ({}), {} copy threads, pinned limit {}", device.info.name,
                  to_string(device.info.route.path), device.info.route.reason,
                  queues.is_single() ? "one queue" : "separate queues", device.info.queues_reason,
                  settings.threads, format_size(settings.pinned_limit_bytes)));
  process::enrol(*this);
}

Core::~Core() {
  // What is left borrows nothing, but its result may be in a buffer that the caller still has.
  scheduler->await_idle(Clock::time_point::max());
  process::withdraw(*this);
  scheduler->stop();
}

void Core::destroy(Core* core) noexcept {
  if (process::driver_is_gone()) {
    process::abandon(core);
    return;
  }
  if (process::exit_has_begun()) core->scheduler->cancel_all();
  if (!CallbackThreads::is_current()) {
    delete core;
    return;
  }
  // A callback held the last handle, and its thread cannot wait for itself.
  try {
    std::thread([core] { delete core; }).detach();
  } catch (const std::exception&) {
    process::abandon(core);
  }
}

void Core::settle() noexcept {
  if (scheduler->await_rest(Clock::now() + kExitPatience)) return;
  scheduler->cancel_all();
  scheduler->await_rest(Clock::now() + kExitPatience);
}

void Core::halt() noexcept {
  scheduler->cancel_all();
  scheduler->await_idle(Clock::now() + kExitPatience);
  scheduler->stop();
}

void Core::record(const Command& command, Activity::Kind kind, std::size_t bytes) noexcept {
  if (!timeline.enabled()) return;
  if (const auto activity = command.activity(kind, bytes)) timeline.record(*activity);
}

Statistics Core::statistics() const {
  const auto bytes = [this](Path path) {
    return bytes_by_path_[static_cast<std::size_t>(path)].load();
  };
  return {.bytes = {.pinned = bytes(Path::pinned),
                    .staged = bytes(Path::staged),
                    .driver = bytes(Path::driver),
                    .zero_copy = bytes(Path::zero_copy),
                    .on_device = bytes(Path::on_device),
                    .on_host = bytes(Path::on_host)},
          .pool = pinned.statistics(),
          .fallbacks = {.pinning = pinned.fallbacks(), .placement = device_memory.fallbacks()}};
}

}  // namespace clferry::detail
