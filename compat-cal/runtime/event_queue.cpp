#include "event_queue.hpp"

#include "entry_point.hpp"
#include "opencl_calls.hpp"
#include "usage.hpp"

#include <clferry/log.hpp>

#include <algorithm>
#include <iterator>
#include <limits>

namespace clferry::cal {
namespace {

/// A poll interrupts the engine's batching, so new commands poll the old ones only this often.
constexpr std::size_t kCommandsPerPoll = 256;
constexpr std::size_t kMaxCommandsInFlight = 16 * kCommandsPerPoll;

/// The end of a run of failures that the program has not heard of yet.
constexpr std::uint64_t kUntilReported = std::numeric_limits<std::uint64_t>::max();

void count_kernel_times(const Submission& submission) {
  for (const auto& [label, timing] : submission.timed_kernels) {
    if (const auto duration = timing->duration())
      count_usage(Usage::Table::launches, label, {.count = 0, .time = *duration});
  }
}

}  // namespace

EventQueue::~EventQueue() {
  if (driver_is_gone()) return;
  guarded("calCtxDestroy", [this] {
    DropList dropped;
    for (std::deque<Issued>* entries : {&ordered_, &on_device_}) {
      while (const OperationPtr operation = retire(*entries, issued_, dropped)) operation->wait();
    }
  });
}

CALevent EventQueue::add(Submission submission) {
  if (submission.staging) ++staged_commands_;
  ++issued_;
  if (event_of(issued_) == CAL_EVENT_INVALID) ++issued_;
  (submission.stays_on_device ? on_device_ : ordered_).push_back({issued_, std::move(submission)});
  return event_of(issued_);
}

OperationPtr EventQueue::poll(CALevent event, DropList& dropped) {
  const Serial serial = serial_of(event);
  if (OperationPtr operation = retire(ordered_, serial, dropped)) return operation;
  if (std::ranges::binary_search(on_device_, serial, {}, &Issued::serial)) {
    if (OperationPtr operation = retire(on_device_, serial, dropped)) return operation;
  }
  throw_if_failed(serial);
  return nullptr;
}

OperationPtr EventQueue::backpressure(DropList& dropped) {
  for (std::deque<Issued>* entries : {&ordered_, &on_device_}) {
    // Staging memory, though, should be used again as soon as it is free.
    const bool holds_staging = entries == &ordered_ && staged_commands_ != 0;
    if (entries->empty() || (entries->size() % kCommandsPerPoll != 0 && !holds_staging)) continue;
    OperationPtr oldest = retire(*entries, issued_, dropped);
    if (entries->size() >= kMaxCommandsInFlight) return oldest;
  }
  return nullptr;
}

void EventQueue::retire_ended(DropList& dropped) {
  for (std::deque<Issued>* entries : {&ordered_, &on_device_}) retire(*entries, issued_, dropped);
}

void EventQueue::collect_pending(std::vector<OperationPtr>& operations) const {
  for (const std::deque<Issued>* entries : {&ordered_, &on_device_}) {
    for (const Issued& entry : *entries) {
      operations.insert(operations.end(), entry.submission.operations.begin(),
                        entry.submission.operations.end());
    }
  }
}

EventQueue::Serial EventQueue::serial_of(CALevent event) const {
  // Events have 32 bits and wrap, so one stands for the latest command that got its number.
  const CALevent age = event_of(issued_) - event;
  if (event == CAL_EVENT_INVALID || age >= issued_) {
    refuse(CAL_RESULT_BAD_HANDLE,
           "event {} is not one that this context gave out; ask the context that was given the "
           "command",
           event);
  }
  return issued_ - age;
}

OperationPtr EventQueue::retire(std::deque<Issued>& entries, Serial last, DropList& dropped) {
  for (; !entries.empty() && entries.front().serial <= last; entries.pop_front()) {
    const Operation* failed = nullptr;
    for (const OperationPtr& operation : entries.front().submission.operations) {
      const Operation::State state = operation->poll();
      if (state == Operation::State::pending) return operation;
      if (state == Operation::State::failed && failed == nullptr) failed = operation.get();
    }
    if (failed != nullptr) {
      note_failure(entries.front(), *failed);
    } else {
      count_kernel_times(entries.front().submission);
    }
    if (auto& staging = entries.front().submission.staging) {
      dropped.push_back(std::move(staging));
      --staged_commands_;
    }
  }
  return nullptr;
}

void EventQueue::note_failure(const Issued& entry, const Operation& operation) {
  std::string cause = fmt::format("the {} of event {} failed: {}", entry.submission.description,
                                  event_of(entry.serial), operation.failure());
  log(LogLevel::error, "CAL: " + cause);

  // A later event vouches for exposed memory too, so those fail until the program has been told.
  const Serial last = entry.submission.writes_exposed_memory ? kUntilReported : entry.serial;
  auto next = failures_.upper_bound(entry.serial);
  if (last == kUntilReported) next = failures_.erase(next, failures_.end());
  if (next != failures_.begin() && std::prev(next)->second.last >= entry.serial - 1) {
    Failure& run = std::prev(next)->second;
    run.last = std::max(run.last, last);
  } else {
    failures_.emplace_hint(next, entry.serial, Failure{last, std::move(cause)});
  }
}

void EventQueue::throw_if_failed(Serial serial) {
  const auto next = failures_.upper_bound(serial);
  if (next == failures_.begin()) return;
  auto& [first, run] = *std::prev(next);
  if (run.last < serial) return;
  if (run.last == kUntilReported) run.last = issued_;
  if (first == serial) throw Refusal(CAL_RESULT_ERROR, run.cause);
  refuse(CAL_RESULT_ERROR, "event {} failed, after {}", event_of(serial), run.cause);
}

}  // namespace clferry::cal
