#pragma once

#include "operation.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace clferry::cal {

/// What an operation does to a piece of memory.
enum class Access {
  read,
  write,      ///< Keeps or reads some of what was there.
  overwrite,  ///< Replaces all of it, and so repairs memory whose last write failed.
};

/// Which bytes a small copy writes, and with what.
struct CopyFootprint {
  std::size_t begin_bytes = 0;
  std::size_t end_bytes = 0;
  /// Copies with the same version and offset read the same values. 0 if that is not known.
  std::uint64_t source_version = 0;
  std::size_t source_offset_bytes = 0;
  std::size_t rows = 0;

  bool operator==(const CopyFootprint&) const = default;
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

  /// Adds what must come before a new operation: the latest writes, and for a writer the reads
  /// since.
  void order(Access access, Dependencies& after) const;
  void record(Access access, OperationPtr operation);

  /// The same for a small copy into the memory. Copies in a row that write other bytes, or the same
  /// values again, give one result in any order. They do not wait for each other, since a round
  /// trip to the device for each would cost several times what the copy does.
  void order_copy(Access access, const CopyFootprint& copy, Dependencies& after);
  void record_copy(Access access, const CopyFootprint& copy, OperationPtr operation);
  /// The next copy waits for those before it.
  void end_copy_run() { run_.reset(); }

  /// The writes that the contents depend on: the last one, or a run of copies. Some that have
  /// succeeded may be missing.
  [[nodiscard]] const std::vector<OperationPtr>& writes() const { return writes_; }

  /// For a write that does no harm if it fails, and can then be taken back with `forget_write`.
  void record_revocable_write(OperationPtr operation);
  void forget_write(const OperationPtr& operation) { std::erase(writes_, operation); }

  /// Appends every operation that is not known to have ended.
  void collect_pending(std::vector<OperationPtr>& operations) const;

 private:
  /// Copies in a row that do not wait for each other.
  struct CopyRun {
    Dependencies after = {};  ///< What the first had to wait for, and so each of them.
    CopyFootprint all;        ///< That of the first, widened to span the others.
    unsigned failure_count;   ///< `Operation::failure_count()` when it began.
  };

  void forget_ended();

  std::vector<OperationPtr> writes_;
  std::vector<OperationPtr> reads_;
  /// From before the writes. Those waited for them, unless they failed first.
  std::vector<OperationPtr> earlier_;
  std::optional<CopyRun> run_;
  std::size_t forget_at_size_ = 0;
};

}  // namespace clferry::cal
