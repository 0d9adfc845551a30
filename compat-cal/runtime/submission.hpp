#pragma once

#include "operation.hpp"

#include <clferry/pinned_memory.hpp>

#include <boost/container/small_vector.hpp>

#include <memory>
#include <utility>

namespace clferry::cal {

/// What one CAL command, a copy or a launch, has given to the engine. It has one CALevent.
struct Submission {
  explicit Submission(const char* what) : description(what) {}
  Submission(Submission&&) = default;
  Submission& operator=(Submission&&) = delete;
  ~Submission() {
    for (const OperationPtr& operation : operations) operation->wait();
  }

  OperationPtr add(Event event) {
    return operations.emplace_back(std::make_shared<Operation>(std::move(event)));
  }

  const char* description;  ///< "copy" or "launch", for messages.
  boost::container::small_vector<OperationPtr, 1> operations;
  PinnedMemory staging;  ///< For a copy that cannot go straight to its destination.

  /// A launch on device memory alone. Only its event and later commands can tell when it ends.
  bool stays_on_device = false;
  /// It writes memory that the program can read with no further call.
  bool writes_exposed_memory = false;
};

}  // namespace clferry::cal
