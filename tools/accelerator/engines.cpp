#include "engines.hpp"

#include "events.hpp"
#include "exit_hold.hpp"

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

Engines::Offer start_engine(cl_context context, cl_device_id device) {
  try {
    auto engine = std::make_shared<const Engine>(Engine::attach(context, device));
    if (engine->info().route.path != Path::staged) return {nullptr, Verdict::shared_memory};
    // The engine's queue would be a second one beside the program's.
    if (engine->info().queues == QueueMode::single) return {nullptr, Verdict::single_queue};
    // This simulator runs a queue inside clFlush, where it would wait for ever for the copy's end.
    if (engine->info().platform == "Oclgrind") return {nullptr, Verdict::unproven};
    log(LogLevel::info, "accelerating copies on " + engine->info().name);
    return {std::move(engine), Verdict::taken_over};
  } catch (const std::exception& error) {
    log(LogLevel::warn, std::string("copies are not accelerated: ") + error.what());
    return {nullptr, Verdict::no_engine};
  }
}

}  // namespace

bool Engines::starting() { return starting_engine; }

Engines::Offer Engines::for_device(cl_device_id device) {
  const std::lock_guard lock(mutex_);
  if (!offers_.contains(device)) {
    if (in_callback()) return {nullptr, Verdict::unproven};  // It may not create queues.
    starting_engine = true;
    Offer offer = start_engine(context_, device);
    starting_engine = false;
    offers_.emplace(device, std::move(offer));
  }
  return offers_.at(device);
}

// The program's last release may come from a callback of any kind, where an engine that waits for
// its queues could hang the driver. So another thread ends the engines, and is not waited for long.
Engines::~Engines() {
  const auto has_engine = [](const auto& entry) { return entry.second.engine != nullptr; };
  if (std::none_of(offers_.begin(), offers_.end(), has_engine)) return;
  try {
    std::packaged_task<void()> end(
        [offers = std::move(offers_), hold = std::make_unique<ExitHold>()]() mutable {
          offers.clear();
          hold.reset();
        });
    const std::future<void> ended = end.get_future();
    std::thread(std::move(end)).detach();
    if (!in_callback()) ended.wait_for(std::chrono::seconds(2));
  } catch (const std::system_error&) {
    // With no thread to be had, they have ended here.
  }
}

}  // namespace clferry::accelerator
