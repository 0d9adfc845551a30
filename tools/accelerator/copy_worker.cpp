#include "copy_worker.hpp"

#include "polling.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;

constexpr auto kPollPeriod = 100us;
constexpr auto kIdleTimeout = 1s;

/// The program's signal handlers expect the program's threads.
void block_signals() {
  sigset_t asynchronous;
  sigfillset(&asynchronous);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&asynchronous, fault);
  pthread_sigmask(SIG_BLOCK, &asynchronous, nullptr);
}

}  // namespace

void CopyWorker::reserve() {
  const std::lock_guard lock(mutex_);
  if (!working_) std::thread([self = shared_from_this()] { self->work(); }).detach();
  working_ = true;
  ++reservations_;
}

void CopyWorker::submit(std::unique_ptr<Copy> copy) {
  const std::lock_guard lock(mutex_);
  --reservations_;
  if (!copy) return;
  arrivals_.emplace_back().copy = std::move(copy);
  submitted_.notify_one();
}

void CopyWorker::work() {
  pthread_setname_np(pthread_self(), "clferry-copies");
  block_signals();
  Copies copies;
  Clock::time_point last_change = Clock::now();
  for (std::size_t known = 0; collect(copies); known = copies.size()) {
    // An exit from a signal handler does not wait for long. The copies are then left as they are.
    while (detail::process::driver_is_gone()) std::this_thread::sleep_for(1h);
    if (copies.size() != known || copies.empty() || advance(copies)) {
      last_change = Clock::now();
    } else if (copies.front().copy->started()) {
      static_cast<void>(copies.front().copy->wait_for(in_order_ ? 1s : kPollPeriod));
    } else {
      pause_between_polls(Clock::now() - last_change);
    }
  }
}

/// Adds the new arrivals to `copies`. False once there has been nothing to do for a while.
bool CopyWorker::collect(Copies& copies) {
  std::unique_lock lock(mutex_);
  if (copies.empty())
    submitted_.wait_for(lock, kIdleTimeout, [this] { return !arrivals_.empty(); });
  copies.splice(copies.end(), arrivals_);
  working_ = !copies.empty() || reservations_ != 0;
  return working_;
}

/// Starts and finishes what can be, without waiting. True if there was any.
bool CopyWorker::advance(Copies& copies) const {
  bool changed = false;
  for (auto position = copies.begin(); position != copies.end();) {
    Copy& copy = *position->copy;
    const bool gives_up = BackgroundWork::must_give_up();
    if (!copy.started() && (gives_up || copy.may_start())) {
      position->work.mark_under_way();
      gives_up ? copy.abandon() : copy.start();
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
