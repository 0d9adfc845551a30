#include "callbacks.hpp"

#include <thread>
#include <utility>

namespace clferry::strict {
namespace {

thread_local bool on_callback_thread = false;

}  // namespace

void Callbacks::post(std::function<void()> callback) {
  due_.emplace(driver().late() + driver().settings.delay, std::move(callback));
  if (!std::exchange(started_, true)) std::thread([this] { deliver_forever(); }).detach();
  signal_.notify_all();
}

void Callbacks::drain() {
  if (on_callback_thread) return;
  while (delivering_ || !(due_.empty() || driver().settings.withhold_callbacks)) {
    driver().sleep(signal_);
  }
}

void Callbacks::forbid_inside() {
  if (!on_callback_thread) return;
  driver().report(Rule::blocking_in_callback,
                  std::string(current_call) + " blocks, and was called from a callback");
}

void Callbacks::deliver_forever() {
  on_callback_thread = true;
  const std::lock_guard lock(driver().mutex);
  for (;;) {
    if (due_.empty() || driver().settings.withhold_callbacks) {
      driver().sleep(signal_);
    } else if (Clock::now() < due_.begin()->first) {
      driver().sleep_until(signal_, due_.begin()->first);
    } else {
      const auto next = due_.extract(due_.begin());
      delivering_ = true;
      {
        const Unlocked unlocked;
        next.mapped()();
      }
      delivering_ = false;
      signal_.notify_all();
    }
  }
}

Callbacks& callbacks() {
  static auto* const instance = new Callbacks;
  return *instance;
}

}  // namespace clferry::strict
