#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace clferry::hostile {

/// Prints a line of progress every ten seconds. When a task stands still for too long, it names
/// every task and ends the process with status 3, without destructors, which might hang too.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  /// Watched for as long as it lives.
  class Task {
   public:
    Task(Watchdog& watchdog, std::string name);
    ~Task();
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    /// Any thread may call this.
    void progressed();

   private:
    friend Watchdog;
    Watchdog& watchdog_;
    std::string name_;
    std::atomic<unsigned> steps_ = 0;
    std::atomic<Clock::time_point> last_progress_{Clock::now()};
  };

  /// `progress` gives the text of the line, and is called on the watchdog's thread.
  Watchdog(std::chrono::seconds timeout, std::function<std::string()> progress);

 private:
  void watch(const std::stop_token& stop);
  void exit_if_stalled(Clock::time_point now) const;

  std::chrono::seconds timeout_;
  std::function<std::string()> progress_;
  std::mutex mutex_;
  std::list<const Task*> tasks_;
  std::jthread thread_;
};

}  // namespace clferry::hostile
