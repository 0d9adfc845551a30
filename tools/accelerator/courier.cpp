#include "courier.hpp"

#include "pause.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPollPeriod = 100us;
constexpr auto kLingerTime = 1s;

/// The program's signal handlers expect the program's threads.
void block_signals() {
  sigset_t asynchronous;
  sigfillset(&asynchronous);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&asynchronous, fault);
  pthread_sigmask(SIG_BLOCK, &asynchronous, nullptr);
}

}  // namespace

void Courier::reserve() {
  const std::lock_guard lock(mutex_);
  if (!working_) std::thread([self = shared_from_this()] { self->work(); }).detach();
  working_ = true;
  ++reservations_;
}

void Courier::deliver(std::unique_ptr<Copy> copy) {
  const std::lock_guard lock(mutex_);
  --reservations_;
  if (!copy) return;
  arrivals_.emplace_back().copy = std::move(copy);
  delivered_.notify_one();
}

void Courier::work() {
  pthread_setname_np(pthread_self(), "clferry-courier");
  block_signals();
  Copies copies;
  Clock::time_point last_change = Clock::now();
  for (std::size_t known = 0; collect(copies); known = copies.size()) {
    if (copies.size() != known || copies.empty() || advance(copies)) {
      last_change = Clock::now();
    } else if (copies.front().copy->started()) {
      static_cast<void>(copies.front().copy->wait_for(in_order_ ? 1s : kPollPeriod));
    } else if (Clock::now() - last_change < kSpinTime) {
      std::this_thread::yield();
    } else {
      pause_after(Clock::now() - last_change);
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
    Copy& copy = *position->copy;
    const bool overdue = ExitHold::overdue();
    if (!copy.started() && (overdue || copy.may_start())) {
      position->hold.make_firm();
      overdue ? copy.abandon() : copy.start();
      changed = true;
    }
    if (copy.started() && copy.wait_for(0s)) {
      copy.finish();
      position = copies.erase(position);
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
