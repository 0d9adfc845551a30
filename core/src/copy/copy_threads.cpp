#include "copy/copy_threads.hpp"

#include "base/system.hpp"

namespace clferry::detail {
namespace {

constexpr unsigned kSpinsPerYield = 64;

}  // namespace

void CopyThreads::SpinLock::lock() noexcept {
  for (unsigned spins = 1;
       held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);
       ++spins) {
    spins % kSpinsPerYield == 0 ? std::this_thread::yield() : relax_cpu();
  }
}

CopyThreads::~CopyThreads() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void CopyThreads::post(HostJob& job) {
  const std::size_t grains = job.grains();
  {
    const std::lock_guard lock(jobs_lock_);
    jobs_.push_back(&job);
  }
  unclaimed_ += grains;
  // A wake-up is a system call, so the woken share the job of waking the rest.
  recruit(tuning::kRecruitFirst);
}

void CopyThreads::expect(std::size_t grains) noexcept {
  expected_ = grains;
  recruit(tuning::kRecruitFirst);
}

bool CopyThreads::help() noexcept { return working_ < tuning::kHelpBelowThreads && run_one(); }

bool CopyThreads::run_one() noexcept {
  std::size_t unclaimed = unclaimed_.load(std::memory_order_relaxed);
  do {
    if (unclaimed == 0) return false;
  } while (!unclaimed_.compare_exchange_weak(unclaimed, unclaimed - 1));

  std::unique_lock lock(jobs_lock_);
  HostJob* const job = jobs_.front();
  const std::size_t grain = next_grain_++;
  if (next_grain_ == job->grains()) {
    jobs_.pop_front();
    next_grain_ = 0;
  }
  lock.unlock();
  job->run(grain);
  return true;
}

void CopyThreads::recruit(std::size_t most) noexcept {
  for (; most > 0 &&
         awake_ < std::min<std::size_t>(count_, std::max(unclaimed_.load(), expected_.load()));
       --most) {
    std::unique_lock lock(mutex_);
    if (stopping_ || awake_ == count_) return;
    if (awake_ < threads_.size()) {
      ++awake_;
      ++wake_calls_;
      lock.unlock();
      wanted_.notify_one();
      continue;
    }
    try {
      threads_.emplace_back([this] { serve(); });
      ++awake_;
    } catch (const std::exception&) {
      return;  // Out of threads: those that exist, and `help`, do the work.
    }
  }
}

bool CopyThreads::linger() noexcept {
  const Clock::time_point end = Clock::now() + linger_;
  for (unsigned spins = 1; unclaimed_.load(std::memory_order_relaxed) == 0; ++spins) {
    relax_cpu();
    if (spins % kSpinsPerYield != 0) continue;
    if (Clock::now() >= end) return false;
    std::this_thread::yield();
  }
  return true;
}

void CopyThreads::serve() {
  system::become_engine_thread("clferry-copy");
  for (;;) {
    ++working_;
    do {
      do {
        recruit(2);
      } while (run_one());
    } while (linger());
    --working_;
    expected_ = 0;

    std::unique_lock lock(mutex_);
    --awake_;
    // A job posted since the last look saw this thread as awake, and woke nobody.
    if (unclaimed_ > 0) {
      ++awake_;
      continue;
    }
    wanted_.wait(lock, [this] { return stopping_ || wake_calls_ > 0; });
    if (stopping_) return;
    --wake_calls_;
  }
}

}  // namespace clferry::detail
