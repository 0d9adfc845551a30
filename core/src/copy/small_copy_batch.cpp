#include "copy/small_copy_batch.hpp"

#include "device/copy_command.hpp"
#include "work/scheduler.hpp"

namespace clferry::detail {

SmallCopyBatch::SmallCopyBatch(Scheduler& scheduler, Meter& meter,
                               const std::atomic<Clock::time_point>& latest, cl_command_queue queue,
                               Direction direction, Route route)
    : Operation(scheduler, {}, route),
      meter_(meter),
      latest_(latest),
      queue_(queue),
      direction_(direction),
      path_(route.path) {
  entries_.reserve(tuning::kCopiesPerBatch);
}

bool SmallCopyBatch::try_add(PlannedCopy& copy) {
  const std::lock_guard lock(mutex_);
  if (is_closed_ || copy.plan.route.path != path_) return false;
  const std::size_t on_device = direction_ == Direction::upload ? 0 : 1;
  if (const auto& storage = copy.storage[on_device]; storage.get() != last_storage_) {
    held_.push_back(copy.claim_buffers()[on_device]);
    last_storage_ = storage.get();
  }
  if (const PinnedLease& block = copy.blocks[1 - on_device]; block.get() != last_block_) {
    held_.push_back(block);
    last_block_ = block.get();
  }
  entries_.push_back({issue_copy(queue_, copy.shape(), /*blocking=*/false), copy.shape().bytes()});
  if (entries_.size() == tuning::kCopiesPerBatch) close();
  return true;
}

void SmallCopyBatch::close() noexcept {
  if (!std::exchange(is_closed_, true) && !entries_.empty()) entries_.back().command.flush();
}

Operation::Outcome SmallCopyBatch::advance(Mode mode) {
  is_polled_ = mode == Mode::poll ||
               (mode == Mode::run &&
                (scheduler().waiter_polls() || Clock::now() - latest_.load() >= tuning::kBatchGap));
  if (!is_polled_) return Outcome::waiting;
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
    close();
  } else {
    return Outcome::waiting;
  }
  if (!entries_.back().command.poll()) return Outcome::waiting;
  for (Entry& entry : entries_) {
    try {
      entry.command.collect();
      entry.command.check_status();
      meter_.count(path_, entry.bytes);
      meter_.record(entry.command, activity_kind(direction_), entry.bytes);
    } catch (const Error& error) {
      fail(std::make_exception_ptr(within(describe_copy(direction_, entry.bytes), error)));
    }
  }
  return Outcome::ended;
}

void SmallCopyBatch::release() noexcept {
  entries_ = std::vector<Entry>();
  held_.clear();
}

std::string SmallCopyBatch::describe() const {
  return fmt::format("a small {}", to_string(activity_kind(direction_)));
}

}  // namespace clferry::detail
