#pragma once

#include "compute/compute_batch.hpp"
#include "stream/port.hpp"
#include "stream/resources.hpp"

#include <string>
#include <utility>
#include <vector>

namespace clferry::detail {

/// The counters of an output whose kernels say how much of each chunk they have filled, and how far
/// that output has come. Each of the stream's slots has a counter of its own.
class CountedOutput {
 public:
  CountedOutput(const StreamResources& resources, const Port& port, std::size_t slots,
                std::string name)
      : resources_(resources), port_(port), name_(std::move(name)), counters_(slots) {}

  /// Has `batch` zero the counter of the chunk at `position`, and returns that counter.
  [[nodiscard]] cl_mem reset(std::size_t position, ComputeBatch& batch);

  /// The download of the counter, not yet submitted.
  [[nodiscard]] std::shared_ptr<Operation> fetch(std::size_t position, Prerequisites after);

  /// Elements of the output.
  struct Place {
    std::size_t first;
    std::size_t count;
  };

  /// Once the counter has arrived, and for the chunks in order: where the chunk's elements go.
  /// Throws if they are more than the chunk's `most`, or than the output has room for.
  [[nodiscard]] Place append(std::size_t position, std::size_t most);

 private:
  struct Counter {
    DeviceMemory::Scratch on_device;
    PinnedLease on_host;
  };

  [[nodiscard]] Counter& counter(std::size_t position) {
    return counters_[position % counters_.size()];
  }

  const StreamResources& resources_;
  const Port& port_;
  const std::string name_;
  std::vector<Counter> counters_;
  std::size_t written_ = 0;
};

}  // namespace clferry::detail
