#pragma once

#include "kernel_timing.hpp"
#include "operation.hpp"

#include <clferry/pinned_memory.hpp>

#include <boost/container/small_vector.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace clferry::cal {

/// Objects that are kept until the runtime's lock has been let go, since dropping them is slow.
using DropList = boost::container::small_vector<std::shared_ptr<const void>, 2>;

/// What one CAL command, a copy or a launch, has given to the engine. It has one CALevent.
struct Submission {
  Submission() = default;
  Submission(Submission&&) = default;
  Submission& operator=(Submission&&) = delete;
  ~Submission() {
    for (const OperationPtr& operation : operations) operation->wait();
  }

  OperationPtr add(Event event) {
    return operations.emplace_back(std::make_shared<Operation>(std::move(event)));
  }

  const char* description = "copy";  ///< Names it in messages.
  boost::container::small_vector<OperationPtr, 1> operations;
  /// For a copy that cannot go straight to its destination.
  std::shared_ptr<PinnedMemory> staging;
  /// Its kernels by label, if a summary is wanted.
  std::vector<std::pair<std::string, std::shared_ptr<const KernelTiming>>> timed_kernels;

  /// A launch on device memory alone. Only its event and later commands can tell when it ends.
  bool stays_on_device = false;
  /// It writes memory that the program can read with no further call.
  bool writes_exposed_memory = false;
};

}  // namespace clferry::cal
