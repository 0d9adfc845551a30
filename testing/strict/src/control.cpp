#include "strict/control.hpp"

#include <utility>

#include "callbacks.hpp"
#include "scheduler.hpp"

namespace clferry::strict {

bool loaded() {
  const std::lock_guard lock(driver().mutex);
  return driver().real != nullptr;
}

Settings settings() {
  const std::lock_guard lock(driver().mutex);
  return driver().settings;
}

void configure(const Settings& settings) {
  const std::lock_guard lock(driver().mutex);
  driver().settings = settings;
  driver().random_state = settings.seed;
  scheduler().unfreeze();
  callbacks().settings_changed();
}

void inject(const Fault& fault) {
  const std::lock_guard lock(driver().mutex);
  driver().fault = fault;
  driver().injected.clear();
}

std::string injected() {
  const std::lock_guard lock(driver().mutex);
  return driver().injected;
}

void stop_device() {
  const std::lock_guard lock(driver().mutex);
  scheduler().set_paused(true);
}

void start_device() {
  const std::lock_guard lock(driver().mutex);
  scheduler().set_paused(false);
}

void wait_until_idle() {
  const std::lock_guard lock(driver().mutex);
  scheduler().wait_until_idle();
  callbacks().drain();
}

Counters counters() {
  const std::lock_guard lock(driver().mutex);
  return driver().counters;
}

void reset_counters() {
  const std::lock_guard lock(driver().mutex);
  driver().counters = {};
  reset_memory_peaks();
  Event::reset_peak();
}

std::vector<Violation> take_violations() {
  const std::lock_guard lock(driver().mutex);
  return std::exchange(driver().violations, {});
}

std::vector<std::string> live_objects() {
  const std::lock_guard lock(driver().mutex);
  return Object::describe_referenced();
}

}  // namespace clferry::strict
