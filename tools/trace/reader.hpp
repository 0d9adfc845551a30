#pragma once

// Reads Chrome's trace event format, as clferry writes it, one event at a time.

#include <support/timeline.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace clferry::trace {

/// One piece of work in a trace.
struct Event {
  std::int64_t engine = 0;
  support::Category category = support::Category::kernel;
  std::string_view name = {};
  double start_us = 0;
  double duration_us = 0;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> chunk = {};
};

struct Handlers {
  std::function<void(std::int64_t engine, std::string_view device_name)> on_engine;
  std::function<void(const Event&)> on_event;
};

struct ReadOutcome {
  /// Whether the file ends in the middle of an event.
  bool is_cut_short = false;
  /// Where and how the text stops being JSON before its end; empty if it does not.
  std::string damage = {};
  /// Events that are of no category of clferry's, or lack a valid time.
  std::size_t ignored_events = 0;
};

/// Reads as far as it can. Throws `std::runtime_error` if `in` holds nothing of a clferry trace.
ReadOutcome read_trace(std::istream& in, const Handlers& handlers);

}  // namespace clferry::trace
