#pragma once

#include "exports.hpp"
#include "submission.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace clferry::cal {

/// The events of one context. It keeps only the commands in flight and the failures, so every event
/// stays answerable while memory stays flat.
///
/// Commands overlap, but must seem to run in order. So an event is done only when all earlier
/// commands are, except launches that stay on the device: waiting for those would gain a program
/// nothing, and would stop it from refilling a buffer while a kernel runs.
class EventQueue {
 public:
  /// Contexts with different handles get events far apart, which is how a foreign one is known.
  explicit EventQueue(CALcontext context) : first_event_(context * 0x9E3779B9U) {}
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  /// Waits, and logs the failures that nobody asked about.
  ~EventQueue();

  CALevent add(Submission submission);

  /// Null once the event is done; until then, an operation that it waits for. Throws a `Refusal`
  /// for an event that failed, or that is not this context's.
  [[nodiscard]] OperationPtr poll(CALevent event, DropList& dropped);

  /// An operation to wait for if so much is in flight that the program must slow down, else null.
  [[nodiscard]] OperationPtr backpressure(DropList& dropped);

  /// Drops the commands that have ended, which logs their failures and counts their times.
  void retire_ended(DropList& dropped);

  void collect_pending(std::vector<OperationPtr>& operations) const;

 private:
  using Serial = std::uint64_t;

  struct Issued {
    Serial serial;
    Submission submission;
  };

  /// A run of failed events, and what went wrong with the first.
  struct Failure {
    Serial last;
    std::string cause;
  };

  [[nodiscard]] CALevent event_of(Serial serial) const {
    return first_event_ + static_cast<CALevent>(serial);
  }
  [[nodiscard]] Serial serial_of(CALevent event) const;

  /// Drops the ended commands up to `last` from the front; gives the operation that stops it, if
  /// any.
  OperationPtr retire(std::deque<Issued>& entries, Serial last, DropList& dropped);
  void note_failure(const Issued& entry, const Operation& operation);
  void throw_if_failed(Serial serial);

  CALevent first_event_;
  Serial issued_ = 0;
  std::size_t staged_commands_ = 0;  ///< How many of those in flight hold staging memory.
  std::deque<Issued> ordered_;
  std::deque<Issued> on_device_;
  std::map<Serial, Failure> failures_;  ///< By first serial; the runs are disjoint.
};

}  // namespace clferry::cal
