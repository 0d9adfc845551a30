#pragma once

#include "step.hpp"

#include <clferry/pinned_memory.hpp>

#include <boost/container/small_vector.hpp>

#include <memory>
#include <utility>

namespace clferry::cal {

/// The steps behind one CALevent.
struct Command {
  explicit Command(const char* what) : description(what) {}
  Command(Command&&) = default;
  Command& operator=(Command&&) = delete;
  ~Command() {
    for (const StepPtr& step : steps) step->wait();
  }

  StepPtr add(Event event) { return steps.emplace_back(std::make_shared<Step>(std::move(event))); }

  const char* description;  ///< "copy" or "launch", for messages.
  boost::container::small_vector<StepPtr, 1> steps;
  PinnedMemory staging;  ///< For a copy that cannot go straight to its destination.

  /// A launch on device memory alone. Only its event and later commands can tell when it ends.
  bool stays_on_device = false;
  /// It writes memory that the program can read with no further call.
  bool writes_live_memory = false;
};

}  // namespace clferry::cal
