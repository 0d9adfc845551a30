#include "engines.hpp"

#include "background_work.hpp"
#include "events.hpp"
#include "layer.hpp"

#include <clferry/detail/quirks.hpp>
#include <clferry/log.hpp>

#include <algorithm>
#include <chrono>
#include <future>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

thread_local bool starting_engine = false;

Decision decide_for(const DeviceInfo& device) {
  if (device.route.path == Path::driver) return Decision::path_setting;
  if (device.route.path != Path::staged) return Decision::shared_memory;
  // The engine's queue would be a second one beside the program's.
  if (device.queues == QueueMode::single) return Decision::single_queue;
  const detail::Quirks quirks = detail::quirks_of(device.id);
  // The start marker would wait for the copy's end, which waits for the start marker.
  if (quirks.user_event_stalls_earlier_commands) return Decision::unsafe;
  if (quirks.cannot_pin) return Decision::no_pinned_memory;
  return Decision::taken_over;
}

DeviceEngine start_engine(cl_context context, cl_device_id device) {
  try {
    auto engine = std::make_shared<const Engine>(Engine::attach(context, device));
    const Decision decision = decide_for(engine->info());
    if (decision != Decision::taken_over) return {decision, traces_commands ? engine : nullptr};
    log(LogLevel::info, "accelerating copies on " + engine->info().name);
    return {decision, engine, std::make_shared<StagingBlocks>()};
  } catch (const std::exception& error) {
    log(LogLevel::warn, std::string("copies are not accelerated: ") + error.what());
    return {Decision::no_engine};
  }
}

}  // namespace

bool Engines::starting() { return starting_engine; }

DeviceEngine Engines::for_device(cl_device_id device) {
  const std::lock_guard lock(mutex_);
  if (!by_device_.contains(device)) {
    if (in_callback()) return {Decision::unsafe};  // It may not create queues.
    starting_engine = true;
    DeviceEngine started = start_engine(context_, device);
    starting_engine = false;
    by_device_.emplace(device, std::move(started));
  }
  return by_device_.at(device);
}

// The program's last release may come from a callback of any kind, where an engine that waits for
// its queues could hang the driver. So another thread ends the engines, and is not waited for long.
Engines::~Engines() {
  const auto has_engine = [](const auto& entry) { return entry.second.engine != nullptr; };
  if (std::none_of(by_device_.begin(), by_device_.end(), has_engine)) return;
  try {
    std::packaged_task<void()> end(
        [engines = std::move(by_device_), work = std::make_unique<BackgroundWork>()]() mutable {
          engines.clear();
          work.reset();
        });
    const std::future<void> ended = end.get_future();
    std::thread(std::move(end)).detach();
    if (!in_callback()) ended.wait_for(std::chrono::seconds(2));
  } catch (const std::system_error&) {
    // With no thread to be had, they have ended here.
  }
}

}  // namespace clferry::accelerator
