#include "compute/compute_batch.hpp"

namespace clferry::detail {

void ComputeBatch::open(Meter& meter, cl_command_queue queue, cl_event previous) {
  meter_ = &meter;
  queue_ = queue;
  // With a trace, the first marker times kernels whose events the callback keeps to itself.
  if (previous != nullptr || meter.trace().enabled()) add_marker(previous);
}

void ComputeBatch::add(Command command, bool is_kernel, std::string name) {
  entries_.push_back({std::move(command), is_kernel, std::move(name)});
}

void ComputeBatch::add_marker(cl_event after) {
  add(Command::issue(queue_, "running the kernels",
                     [&](cl_event* event) {
                       return after == nullptr
                                  ? clEnqueueMarkerWithWaitList(queue_, 0, nullptr, event)
                                  : clEnqueueBarrierWithWaitList(queue_, 1, &after, event);
                     }),
      false);
}

void ComputeBatch::close(bool needs_marker) noexcept {
  if (queue_ == nullptr) return;
  try {
    if (needs_marker) add_marker(nullptr);
  } catch (...) {
    error_ = std::current_exception();
    clFinish(queue_);
  }
}

void ComputeBatch::flush() noexcept {
  if (!entries_.empty()) entries_.back().command.flush();
}

bool ComputeBatch::poll() noexcept {
  if (ended_ == entries_.size()) return true;
  if (!entries_.back().command.poll()) return false;
  // The queue is in order, so the others have ended too; a marker need not show their failures.
  for (; ended_ < entries_.size(); ++ended_) {
    try {
      entries_[ended_].command.collect();
      entries_[ended_].command.check_status();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
    }
  }
  if (!error_ && meter_->trace().enabled()) record();
  return true;
}

cl_event ComputeBatch::last_event() const noexcept {
  return entries_.empty() ? nullptr : entries_.back().command.event();
}

void ComputeBatch::record() noexcept {
  bool knows_kernels = false;
  for (const Entry& entry : entries_) {
    if (entry.is_kernel)
      meter_->record(entry.command, Activity::Kind::kernel, 0, {entry.name, chunk_});
    knows_kernels |= entry.is_kernel;
  }
  if (knows_kernels) return;
  const auto first = entries_.front().command.activity(Activity::Kind::kernel, 0);
  const auto last = entries_.back().command.activity(Activity::Kind::kernel, 0);
  if (first && last) {
    meter_->trace().record({Activity::Kind::kernel, first->end, std::max(first->end, last->end), 0},
                           {.chunk = chunk_});
  }
}

}  // namespace clferry::detail
