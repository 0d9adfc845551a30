#include "work/callback_threads.hpp"

#include "base/thread.hpp"

#include <utility>

namespace clferry::detail {
namespace {
thread_local bool is_callback_thread = false;
}

CallbackThreads::~CallbackThreads() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void CallbackThreads::run(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (busy_ + tasks_.size() >= threads_.size()) {
      threads_.reserve(threads_.size() + 1);
      threads_.push_back(start_thread("clferry-stream", cpus_, [this] { serve(); }));
    }
    tasks_.push_back(std::move(task));
    has_tasks_ = true;
  }
  wanted_.notify_one();
}

bool CallbackThreads::is_current() noexcept { return is_callback_thread; }

void CallbackThreads::serve() {
  is_callback_thread = true;
  std::unique_lock lock(mutex_);
  for (;;) {
    wanted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    has_tasks_ = !tasks_.empty();
    ++busy_;
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    --busy_;
    lock.unlock();
    const Clock::time_point end = Clock::now() + idle_spin_;
    while (!has_tasks_ && Clock::now() < end) std::this_thread::yield();
    lock.lock();
  }
}

}  // namespace clferry::detail
