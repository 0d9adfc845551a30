#pragma once

#include "background_work.hpp"
#include "copy.hpp"

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

namespace clferry::accelerator {

/// Starts and finishes the non-blocking copies of one queue, on a thread that exists while there is
/// work.
class CopyWorker : public std::enable_shared_from_this<CopyWorker> {
 public:
  explicit CopyWorker(bool in_order) : in_order_(in_order) {}

  /// Makes sure of the thread for one later `submit`, or throws.
  void reserve();

  /// The markers of `copy` are in a queue that has been flushed. Null cancels the reservation.
  void submit(std::unique_ptr<Copy> copy);

 private:
  struct PendingCopy {
    BackgroundWork work;
    std::unique_ptr<Copy> copy;
  };
  using Copies = std::list<PendingCopy>;

  void work();
  [[nodiscard]] bool collect(Copies& copies);
  [[nodiscard]] bool advance(Copies& copies) const;

  const bool in_order_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  Copies arrivals_;
  unsigned reservations_ = 0;
  bool working_ = false;
};

}  // namespace clferry::accelerator
