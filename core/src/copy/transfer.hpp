#pragma once

#include "copy/host_job.hpp"
#include "copy/routed_copy.hpp"
#include "plan/row_ends.hpp"
#include "work/operation.hpp"

#include <array>
#include <list>
#include <optional>

namespace clferry::detail {

/// Any copy, as a pipeline of pieces. A piece passes up to three stages, and different pieces are
/// in different stages at once:
///
///     before, on the copy threads   fill a staging slot, or fault the destination in
///     the command, on the device
///     after, on the copy threads    drain the staging slot, and refill it for a stream's upload
class Transfer final : public Operation {
 public:
  Transfer(Core& core, RoutedCopy copy, Prerequisites after);

  [[nodiscard]] bool borrows() const noexcept override {
    return copy_.direction != Direction::on_device && !ended();
  }

 private:
  struct Piece {
    Box box;
    Path path = Path::none;
    PinnedPool::Lease slot;
    std::optional<HostJob> before;
    std::optional<Command> command;
    RowEnds row_ends;  ///< To prefetch while the command runs.
    std::optional<HostJob> after;
    std::optional<InputPart> refilled;  ///< What `after` leaves in the slot.
  };

  using Pieces = std::list<Piece>;

  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override;
  [[nodiscard]] std::string describe() const override { return copy_.describe(); }
  [[nodiscard]] Clock::duration spin() const noexcept override;

  void begin();
  [[nodiscard]] bool admit(Mode mode);
  [[nodiscard]] bool issue(Mode mode);
  [[nodiscard]] bool collect();
  [[nodiscard]] bool retire();
  [[nodiscard]] bool prefetch_row_ends();

  [[nodiscard]] std::size_t window_bytes() const;
  [[nodiscard]] Box next_box() const;
  [[nodiscard]] CopyFunction copy_function(const Box& box) const;
  [[nodiscard]] HostCopy host_copy(const Endpoint& to, const Endpoint& from, const Box& box) const;
  void post_copy(std::optional<HostJob>& job, const HostCopy& copy,
                 const std::optional<HostCopy>& then = {});
  [[nodiscard]] std::optional<Refill> useful_refill() const;
  void post_drain(Piece& piece);
  void post_fault_in(Piece& piece);

  Core& core_;
  RoutedCopy copy_;
  Path path_;
  tuning::Ring ring_;
  BoxCutter cutter_;
  std::array<Storage::Claim, 2> claims_;
  bool begun_ = false;
  /// The destination's pages do not exist yet; this many bytes of them have been asked for.
  std::optional<std::size_t> faulted_bytes_;

  Pieces pieces_;  ///< In flight, oldest first. The stages are passed in that order.
  Pieces::iterator to_issue_ = pieces_.end();
  Pieces::iterator to_collect_ = pieces_.end();
  std::size_t flight_bytes_ = 0;
};

}  // namespace clferry::detail
