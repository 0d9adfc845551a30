#pragma once

#include "step.hpp"

#include <clferry/wait_list.hpp>

#include <cstddef>
#include <vector>

namespace clferry::cal {

/// What a step does to a piece of memory.
enum class Access {
  read,
  write,      ///< Keeps or reads some of what was there.
  overwrite,  ///< Replaces all of it, and so mends memory whose last write failed.
};

/// The steps that use one piece of memory. The wait lists that it makes are all that turns the
/// engine's unordered work into CAL's in-order contexts, and all that passes a failure on.
class Hazards {
 public:
  Hazards() = default;
  Hazards(const Hazards&) = delete;
  Hazards& operator=(const Hazards&) = delete;
  /// Waits, since the memory is about to go.
  ~Hazards();

  /// Adds what must come before a new step: the last write, and for a writer the reads since.
  void order(Access access, WaitList& after) const;
  void record(Access access, StepPtr step);

  /// Null if there has been none.
  [[nodiscard]] const StepPtr& last_write() const { return last_write_; }

  /// Takes back a write that failed without harm.
  void restore_last_write(StepPtr step) { last_write_ = std::move(step); }

  /// Appends every step that is not known to have ended.
  void collect_pending(std::vector<StepPtr>& steps) const;

 private:
  void forget_ended();

  StepPtr last_write_;
  std::vector<StepPtr> reads_;
  /// From before the last write. It waited for them, unless it failed first.
  std::vector<StepPtr> earlier_;
  std::size_t forget_at_size_ = 0;
};

}  // namespace clferry::cal
