#pragma once

#include "copy/copy_threads.hpp"
#include "copy/path_timer.hpp"
#include "copy/planned_copy.hpp"
#include "copy/staging_ring.hpp"
#include "plan/row_ends.hpp"
#include "work/meter.hpp"
#include "work/operation.hpp"

#include <array>
#include <list>
#include <optional>

namespace clferry::detail {

/// What transfers run on.
struct TransferResources {
  const Device& device;
  const Tuning& tuning;
  const Queues& queues;
  Scheduler& scheduler;
  Meter& meter;
  CopyThreads& threads;
  StagingRing& ring;
  PathTimer& timer;
};

/// A copy as a pipeline of pieces. A piece passes up to three stages, and different pieces are in
/// different stages at once:
///
///     before, on the copy threads   fill a staging buffer, or fault the destination in
///     the command, on the device
///     after, on the copy threads    empty the staging buffer, and refill it if it is a stream's
class Transfer final : public Operation {
 public:
  Transfer(const TransferResources& resources, PlannedCopy copy, Prerequisites after);

  [[nodiscard]] bool borrows() const noexcept override {
    return direction_ != Direction::on_device && !ended();
  }

 private:
  struct Piece {
    Box box;
    Path path = Path::none;
    StagingBuffer staging;
    std::optional<HostJob> before;
    std::optional<Command> command;
    RowEnds row_ends;  ///< To prefetch while the command runs.
    std::optional<HostJob> after;
  };

  using Pieces = std::list<Piece>;

  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override;
  [[nodiscard]] std::string describe() const override { return describe_copy(copy_.shape()); }
  [[nodiscard]] Clock::duration spin() const noexcept override;

  [[nodiscard]] Path path() const noexcept { return copy_.plan.route.path; }

  [[nodiscard]] bool disturbs_timing() const {
    return direction_ != Direction::on_device && copy_.shape().bytes() > tuning::kSmallCopyBytes;
  }

  // The stages, each of which returns whether it moved a piece on.
  [[nodiscard]] bool admit(Mode mode);
  [[nodiscard]] bool issue(Mode mode);
  [[nodiscard]] bool collect();
  [[nodiscard]] bool retire();
  [[nodiscard]] bool prefetch_row_ends();

  [[nodiscard]] StagingRing::Result take_staging(std::size_t bytes, bool may_pin);
  /// The piece's command, which has the staging buffer, if there is one, for its host end.
  [[nodiscard]] CopyShape command_shape(const Piece& piece) const;
  [[nodiscard]] HostCopy host_copy(const Piece& piece) const;
  void post(std::optional<HostJob>& job, const HostCopy& copy,
            const std::optional<HostCopy>& then = {});
  void post_end_copy(std::optional<HostJob>& job, const Piece& piece);
  void post_fill(Piece& piece);
  void post_emptying(Piece& piece);
  void post_fault_in(Piece& piece);

  const TransferResources& resources_;
  PlannedCopy copy_;
  const Direction direction_;
  BoxCutter cutter_;
  std::array<Storage::Claim, 2> claims_;
  std::optional<Clock::time_point> began_;
  /// Its time says nothing of its path, since it pinned memory or changed its path on the way.
  bool was_held_up_ = false;
  std::uint64_t timer_token_ = 0;
  std::size_t faulted_bytes_ = 0;

  Pieces pieces_;  ///< In flight, oldest first. The stages are passed in that order.
  Pieces::iterator to_issue_ = pieces_.end();
  Pieces::iterator to_collect_ = pieces_.end();
  std::size_t in_flight_bytes_ = 0;
};

}  // namespace clferry::detail
