#include "copy/copy_threads.hpp"

#include "base/spin_lock.hpp"
#include "base/thread.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

namespace clferry::detail {

/// Threads are numbered, and a job names a range of numbers. That caps an engine's use, and keeps a
/// kind of job on the same threads, and so in the same caches.
class CopyThreadPool {
 public:
  struct Job {
    HostJob* job;
    const CopyThreads* engine;
    unsigned first_thread;
    unsigned end_thread;
    std::size_t next_grain = 0;
  };

  /// The pool for these processors, which lives as long as an engine uses it.
  static std::shared_ptr<CopyThreadPool> on(const system::CpuSet& cpus) {
    struct Pools {
      std::mutex mutex;
      std::map<system::CpuSet, std::weak_ptr<CopyThreadPool>> by_cpus;
    };
    // Never destroyed: an engine may be opened from a static object's destructor.
    static auto* const pools = new Pools;
    const std::lock_guard lock(pools->mutex);
    std::shared_ptr<CopyThreadPool> pool = pools->by_cpus[cpus].lock();
    if (!pool) pools->by_cpus[cpus] = pool = std::make_shared<CopyThreadPool>(cpus);
    return pool;
  }

  explicit CopyThreadPool(system::CpuSet cpus) : cpus_(std::move(cpus)) {}

  ~CopyThreadPool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    for (Worker& worker : workers_) {
      worker.wake_up.notify_one();
      if (worker.thread.joinable()) worker.thread.join();
    }
  }

  /// The first of `count` threads for a new engine. Engines with low caps get different threads for
  /// as long as there are processors for them.
  unsigned assign(unsigned count) {
    const std::lock_guard lock(mutex_);
    if (next_thread_ + count >= std::min(cpus_.size(), workers_.size())) next_thread_ = 0;
    return std::exchange(next_thread_, next_thread_ + count);
  }

  void post(const Job& job) {
    const std::lock_guard lock(jobs_lock_);
    jobs_.push_back(job);
    ++posted_;
    has_jobs_ = true;
  }

  /// A wake-up is a system call, so the caller makes one, and the woken threads make the rest.
  void wake(unsigned first, unsigned end, Clock::duration idle_spin) noexcept {
    while (first < end && !is_asleep(first)) ++first;
    if (first == end) return;
    const std::lock_guard lock(mutex_);
    for (unsigned index = first; index < end; ++index) {
      if (!is_asleep(index)) continue;
      workers_[index].state = State::wanted;
      workers_[index].idle_spin = idle_spin;
      wanted_.push_back(index);
    }
    wake_next();
  }

  [[nodiscard]] bool is_asleep(unsigned index) const noexcept {
    return workers_[index].state == State::asleep;
  }
  [[nodiscard]] unsigned working() const noexcept { return working_; }

  /// Runs the next grain of the oldest job that `suits`, if there is one.
  template <class Suits>
  bool run_grain(const Suits& suits) noexcept {
    if (!has_jobs_) return false;
    std::unique_lock lock(jobs_lock_);
    const auto found = std::find_if(jobs_.begin(), jobs_.end(), suits);
    if (found == jobs_.end()) return false;
    HostJob& job = *found->job;
    const std::size_t grain = found->next_grain++;
    if (found->next_grain == job.grains()) {
      jobs_.erase(found);
      has_jobs_ = !jobs_.empty();
    }
    lock.unlock();
    job.run(grain);
    return true;
  }

 private:
  enum class State { asleep, wanted, awake };

  struct Worker {
    std::atomic<State> state = State::asleep;
    Clock::duration idle_spin = {};
    std::condition_variable wake_up;
    std::thread thread;
  };

  /// Under the mutex.
  void wake_next() noexcept {
    if (wanted_.empty() || stopping_) return;
    const unsigned index = wanted_.front();
    wanted_.pop_front();
    Worker& worker = workers_[index];
    worker.state = State::awake;
    if (worker.thread.joinable()) return worker.wake_up.notify_one();
    try {
      worker.thread = start_thread("clferry-copy", cpus_, [this, index] { serve(index); });
    } catch (const std::exception&) {
      // Out of threads: those that exist, and the one that polls, do the work.
      worker.state = State::asleep;
      for (const unsigned other : std::exchange(wanted_, {})) workers_[other].state = State::asleep;
    }
  }

  /// Whether another job was posted before `end`.
  [[nodiscard]] bool spin_for_post(unsigned seen, Clock::time_point end) const noexcept {
    for (unsigned spins = 1; posted_.load(std::memory_order_relaxed) == seen; ++spins) {
      relax_cpu();
      if (spins % kSpinsPerYield != 0) continue;
      if (Clock::now() >= end) return false;
      std::this_thread::yield();
    }
    return Clock::now() < end;
  }

  void serve(unsigned index) {
    Worker& worker = workers_[index];
    const auto is_mine = [index](const Job& job) {
      return job.first_thread <= index && index < job.end_thread;
    };
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      wake_next();
      wake_next();
      const Clock::duration idle_spin = worker.idle_spin;
      lock.unlock();
      ++working_;
      unsigned seen = 0;
      Clock::time_point end = Clock::now() + idle_spin;
      do {
        seen = posted_;
        if (!run_grain(is_mine)) continue;
        while (run_grain(is_mine)) {
        }
        end = Clock::now() + idle_spin;
      } while (spin_for_post(seen, end));
      --working_;

      lock.lock();
      worker.state = State::asleep;
      // A job posted since the last look saw this thread as awake, and did not wake it.
      if (posted_ != seen) worker.state = State::awake;
      worker.wake_up.wait(lock, [&] { return stopping_ || worker.state == State::awake; });
    }
  }

  const system::CpuSet cpus_;

  alignas(kCacheLineBytes) std::atomic<unsigned> posted_ = 0;
  std::atomic<bool> has_jobs_ = false;
  alignas(kCacheLineBytes) SpinLock jobs_lock_;
  std::deque<Job> jobs_;

  alignas(kCacheLineBytes) std::atomic<unsigned> working_ = 0;
  std::mutex mutex_;
  std::vector<Worker> workers_ = std::vector<Worker>(tuning::kMaxCopyThreads);
  std::deque<unsigned> wanted_;
  unsigned next_thread_ = 0;
  bool stopping_ = false;
};

CopyThreads::CopyThreads(const system::CpuSet& cpus, unsigned count, Clock::duration idle_spin)
    : pool_(CopyThreadPool::on(cpus)),
      count_(count),
      first_(pool_->assign(count)),
      idle_spin_(idle_spin) {}

void CopyThreads::post(HostJob& job, unsigned threads) {
  const std::size_t grains = job.grains();
  pool_->post({&job, this, first_, first_ + threads});
  wake(static_cast<unsigned>(std::min<std::size_t>(threads, grains)));
}

void CopyThreads::wake(unsigned threads) noexcept {
  pool_->wake(first_, first_ + threads, idle_spin_);
}

bool CopyThreads::help() noexcept {
  return (count_ < tuning::kHelpBelowThreads || pool_->working() < tuning::kHelpBelowThreads) &&
         pool_->run_grain([this](const CopyThreadPool::Job& job) { return job.engine == this; });
}

bool CopyThreads::are_asleep() const noexcept {
  return count_ > 0 && pool_->is_asleep(first_) && Clock::now() - idle_spin_ > bypassed_.load();
}

}  // namespace clferry::detail
