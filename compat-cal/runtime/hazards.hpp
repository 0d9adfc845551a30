#pragma once

#include "operation.hpp"

#include <clferry/wait_list.hpp>

#include <cstddef>
#include <vector>

namespace clferry::cal {

/// What an operation does to a piece of memory.
enum class Access {
  read,
  write,      ///< Keeps or reads some of what was there.
  overwrite,  ///< Replaces all of it, and so repairs memory whose last write failed.
};

/// The operations that use one piece of memory. The wait lists that it makes are all that turns the
/// engine's unordered work into CAL's in-order contexts, and all that passes a failure on.
class Hazards {
 public:
  Hazards() = default;
  Hazards(const Hazards&) = delete;
  Hazards& operator=(const Hazards&) = delete;
  /// Waits, since the memory is about to go.
  ~Hazards();

  /// Adds what must come before a new operation: the last write, and for a writer the reads since.
  void order(Access access, WaitList& after) const;
  void record(Access access, OperationPtr operation);

  /// Null if there has been none.
  [[nodiscard]] const OperationPtr& last_write() const { return last_write_; }

  /// Takes back a write that failed without harm.
  void restore_last_write(OperationPtr operation) { last_write_ = std::move(operation); }

  /// Appends every operation that is not known to have ended.
  void collect_pending(std::vector<OperationPtr>& operations) const;

 private:
  void forget_ended();

  OperationPtr last_write_;
  std::vector<OperationPtr> reads_;
  /// From before the last write. It waited for them, unless it failed first.
  std::vector<OperationPtr> earlier_;
  std::size_t forget_at_size_ = 0;
};

}  // namespace clferry::cal
