#include "courier.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kSpinTime = 200us;
constexpr auto kPollPeriod = 100us;
constexpr auto kLingerTime = 1s;
constexpr auto kExitPatience = 1s;

std::atomic<bool> exit_has_begun = false;
std::atomic<bool> patience_has_ended = false;
std::atomic<unsigned> undelivered_copies = 0;
std::atomic<unsigned> moving_copies = 0;

/// Holds the exit back until no copy is left, so that none meets a driver that has shut down. One
/// that is still waiting for its turn may never get it, and is abandoned after a while.
void drain_at_exit() {
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() != owner) return;
    exit_has_begun = true;
    Clock::time_point last_motion = Clock::now();
    while (undelivered_copies != 0 && Clock::now() - last_motion < 2 * kExitPatience) {
      std::this_thread::sleep_for(kPollPeriod);
      if (moving_copies != 0) last_motion = Clock::now();
      if (Clock::now() - last_motion > kExitPatience) patience_has_ended = true;
    }
  });
}

/// The program's signal handlers expect the program's threads.
void block_signals() {
  sigset_t asynchronous;
  sigfillset(&asynchronous);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&asynchronous, fault);
  pthread_sigmask(SIG_BLOCK, &asynchronous, nullptr);
}

}  // namespace

bool Courier::exiting() { return exit_has_begun; }

void Courier::reserve() {
  // Registered this late so that it runs before the driver's and the engine's handlers.
  static std::once_flag registered;
  std::call_once(registered, drain_at_exit);

  const std::lock_guard lock(mutex_);
  if (!working_) std::thread([self = shared_from_this()] { self->work(); }).detach();
  working_ = true;
  ++reservations_;
}

void Courier::deliver(std::unique_ptr<Copy> copy) {
  const std::lock_guard lock(mutex_);
  --reservations_;
  if (!copy) return;
  arrivals_.push_back(std::move(copy));
  ++undelivered_copies;
  delivered_.notify_one();
}

void Courier::work() {
  pthread_setname_np(pthread_self(), "clferry-courier");
  block_signals();
  Copies copies;
  Clock::time_point last_change = Clock::now();
  for (bool was_idle = true; collect(copies); was_idle = copies.empty()) {
    if (was_idle || advance(copies)) {
      last_change = Clock::now();
    } else if (copies.front()->started()) {
      static_cast<void>(copies.front()->wait_for(in_order_ ? 1s : kPollPeriod));
    } else if (Clock::now() - last_change < kSpinTime) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kPollPeriod);
    }
  }
}

/// Adds the new arrivals to `copies`. False once there has been nothing to do for a while.
bool Courier::collect(Copies& copies) {
  std::unique_lock lock(mutex_);
  if (copies.empty()) delivered_.wait_for(lock, kLingerTime, [this] { return !arrivals_.empty(); });
  copies.splice(copies.end(), arrivals_);
  working_ = !copies.empty() || reservations_ != 0;
  return working_;
}

/// Starts and finishes what can be, without waiting. True if there was any.
bool Courier::advance(Copies& copies) const {
  bool changed = false;
  for (auto position = copies.begin(); position != copies.end();) {
    Copy& copy = **position;
    if (!copy.started() && (patience_has_ended || copy.may_start())) {
      ++moving_copies;
      patience_has_ended ? copy.abandon() : copy.start();
      changed = true;
    }
    if (copy.started() && copy.wait_for(0s)) {
      copy.finish();
      position = copies.erase(position);
      --moving_copies;
      --undelivered_copies;
      changed = true;
    } else if (in_order_) {
      break;
    } else {
      ++position;
    }
  }
  return changed;
}

}  // namespace clferry::accelerator
