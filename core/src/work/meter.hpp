#pragma once

#include <clferry/route.hpp>
#include <clferry/statistics.hpp>

#include "device/command.hpp"
#include "work/trace.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace clferry::detail {

/// Where finished work is accounted for: the statistics, and the trace. Thread-safe.
class Meter {
 public:
  explicit Meter(Trace& trace) : trace_(trace) {}

  [[nodiscard]] Trace& trace() const noexcept { return trace_; }

  void count(Path path, std::size_t bytes) noexcept {
    bytes_[static_cast<std::size_t>(path)].fetch_add(bytes, std::memory_order_relaxed);
  }

  /// Puts a command that has ended into the trace, if there is one.
  void record(const Command& command, Activity::Kind kind, std::size_t bytes,
              const TraceLabel& label = {}) noexcept {
    if (!trace_.enabled()) return;
    if (const auto activity = command.activity(kind, bytes)) trace_.record(*activity, label);
  }

  [[nodiscard]] Statistics::Bytes bytes() const noexcept {
    const auto by = [this](Path path) { return bytes_[static_cast<std::size_t>(path)].load(); };
    return {.pinned = by(Path::pinned),
            .staged = by(Path::staged),
            .driver = by(Path::driver),
            .zero_copy = by(Path::zero_copy),
            .on_device = by(Path::on_device),
            .on_host = by(Path::on_host)};
  }

 private:
  Trace& trace_;
  std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(Path::on_host) + 1> bytes_ = {};
};

}  // namespace clferry::detail
