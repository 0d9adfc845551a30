#pragma once

#include "copy.hpp"
#include "exit_hold.hpp"

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

namespace clferry::accelerator {

/// Sees the non-blocking copies of one queue through, on a thread that exists while there is work.
/// It polls: some drivers deliver no callback for a failure, and others spin while one is pending.
class Courier : public std::enable_shared_from_this<Courier> {
 public:
  explicit Courier(bool in_order) : in_order_(in_order) {}

  /// Makes sure of the thread for one later `deliver`, or throws.
  void reserve();

  /// `copy` holds its place in a queue that has been flushed. Null gives the reservation up.
  void deliver(std::unique_ptr<Copy> copy);

 private:
  struct Parcel {
    ExitHold hold;
    std::unique_ptr<Copy> copy;
  };
  using Copies = std::list<Parcel>;

  void work();
  [[nodiscard]] bool collect(Copies& copies);
  [[nodiscard]] bool advance(Copies& copies) const;

  const bool in_order_;
  std::mutex mutex_;
  std::condition_variable delivered_;
  Copies arrivals_;
  unsigned reservations_ = 0;
  bool working_ = false;
};

}  // namespace clferry::accelerator
