#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace clferry::detail {

/// Threads for the caller's callbacks. A task never waits for another, since a callback may block
/// for as long as it likes; threads are kept for the next task.
class CallbackThreads {
 public:
  ~CallbackThreads();

  /// `task` must not throw. Throws if no thread can be started.
  void run(std::function<void()> task);

  /// Whether the calling thread is one of any engine's callback threads.
  [[nodiscard]] static bool is_current() noexcept;

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  std::size_t busy_ = 0;
  bool stopping_ = false;
};

}  // namespace clferry::detail
