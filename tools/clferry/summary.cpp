#include "summary.hpp"

#include <clferry/size.hpp>
#include <support/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace clferry::tools {
namespace {

using accelerator::Decision;
using accelerator::Direction;
using accelerator::Method;

/// A row that has less of the bytes and of the time than this gets no advice.
constexpr double kNotableShare = 0.1;

struct SummaryRow {
  Method method;
  Decision decision;
  Direction direction;
  std::uint64_t calls;
  std::uint64_t bytes;
  double timed_bytes;
  double seconds;
};

std::vector<SummaryRow> rows_of(accelerator::Counters& counters) {
  std::vector<SummaryRow> rows;
  for (const Direction direction : {Direction::to_device, Direction::to_host}) {
    for (std::size_t index = 0; index < accelerator::kMethods * accelerator::kDecisions; ++index) {
      const auto method = static_cast<Method>(index / accelerator::kDecisions);
      const auto decision = static_cast<Decision>(index % accelerator::kDecisions);
      const accelerator::Counter& counter = counters.at(method, decision, direction);
      if (counter.calls == 0) continue;
      rows.push_back({method, decision, direction, counter.calls, counter.bytes,
                      static_cast<double>(counter.timed_bytes),
                      static_cast<double>(counter.nanoseconds) / 1e9});
    }
  }
  return rows;
}

std::string_view method_name(const SummaryRow& row) {
  const bool to_device = row.direction == Direction::to_device;
  switch (row.method) {
    case Method::copy:
      return to_device ? "writes" : "reads";
    case Method::creation:
      return "CL_MEM_COPY_HOST_PTR";
    case Method::host_pointer:
      return "CL_MEM_USE_HOST_PTR";
    case Method::map:
      return to_device ? "unmaps" : "maps";
    case Method::svm:
      return to_device ? "SVM copies, unmaps" : "SVM copies, maps";
  }
  return {};
}

struct DecisionText {
  std::string_view label;
  /// Completes "most bytes moved by writes, and ...".
  std::string_view cause;
  std::string_view advice;
};

constexpr std::array<DecisionText, accelerator::kDecisions> kDecisionTexts = {{
    {"taken over", "", ""},
    {"passed on: too small", "those were too small to gain",
     "Combine small transfers into ones of 2 MiB or more. Writes gain from 256 KiB on if they are "
     "non-blocking and follow one another."},
    {"passed on: pinned memory", "those use memory that the driver knows already", ""},
    {"passed on: shared memory",
     "the device shares the host's memory, so there is no link to speed up", ""},
    {"passed on: single queue", "the device is kept to one queue",
     "The accelerator needs queues of its own. 'clferry devices' says why this device has only "
     "one."},
    {"passed on: cannot pin", "this driver has no pinned memory, so staging would copy twice", ""},
    {"passed on: CLFERRY_PATH", "CLFERRY_PATH leaves those to the driver", ""},
    {"passed on: not safe", "it was not safe to take those over",
     "Check the calls for errors. On NVIDIA's driver, also make large transfers outside event "
     "callbacks, and while no user event is unset."},
    {"passed on: queue busy", "their queue was busy",
     "Give large transfers a queue of their own, so that they need not wait behind kernels. If the "
     "program has nothing to do meanwhile, raise CLFERRY_ACCELERATE_WAIT_MS."},
    {"passed on: no engine", "the engine did not start", "Fix what the warning above names."},
    {"passed on", "the accelerator leaves those to the driver", ""},
}};

const DecisionText& text_of(const SummaryRow& row) {
  return kDecisionTexts.at(static_cast<std::size_t>(row.decision));
}

std::string_view advice_for(const SummaryRow& row) {
  if (row.decision != Decision::unsupported) return text_of(row).advice;
  switch (row.method) {
    case Method::creation:
      return "Create an image without data and fill it with clEnqueueWriteImage, which is taken "
             "over.";
    case Method::host_pointer:
      return "If the device has memory of its own and the data is sent only once, "
             "CL_MEM_COPY_HOST_PTR is taken over and CL_MEM_USE_HOST_PTR is not.";
    case Method::map:
      return "If the program only copies into or out of a mapping, a write or a read is taken over "
             "and saves that copy, whose time is not in this table.";
    default:
      return "Keep large data in buffers, whose writes and reads are taken over.";
  }
}

std::string table_of(const std::vector<SummaryRow>& rows) {
  constexpr std::string_view kRow = "{:<22} {:<24} {:>6} {:>11} {:>7} {:>5}\n";
  std::string text = fmt::format(kRow, "clferry accelerator", "", "calls", "bytes", "time", "GB/s");
  std::optional<Direction> heading;
  for (const SummaryRow& row : rows) {
    if (std::exchange(heading, row.direction) != row.direction) {
      text += row.direction == Direction::to_device ? "To the device\n" : "To the host\n";
    }
    const bool is_timed = row.seconds > 0;
    text += fmt::format(kRow, fmt::format("  {}", method_name(row)), text_of(row).label, row.calls,
                        format_size(row.bytes), is_timed ? support::format_time(row.seconds) : "-",
                        is_timed ? support::format_rate(row.timed_bytes / row.seconds) : "-");
  }
  return text;
}

std::string advice_of(std::vector<SummaryRow> rows) {
  double bytes = 0;
  double seconds = 0;
  for (const SummaryRow& row : rows) {
    bytes += static_cast<double>(row.bytes);
    seconds += row.seconds;
  }
  std::ranges::stable_sort(rows, std::greater(), &SummaryRow::seconds);
  std::vector<std::string_view> given;
  std::string text;
  for (const SummaryRow& row : rows) {
    const std::string_view advice = advice_for(row);
    const bool is_notable = static_cast<double>(row.bytes) > kNotableShare * bytes ||
                            row.seconds > kNotableShare * seconds;
    if (!is_notable || advice.empty() || std::ranges::count(given, advice) != 0) continue;
    given.push_back(advice);
    text += support::wrap(advice, "- ");
  }
  return text.empty() ? "" : "What to change\n" + text;
}

}  // namespace

std::string summary_of(accelerator::Counters& counters) {
  const std::vector<SummaryRow> rows = rows_of(counters);
  return rows.empty() ? "" : table_of(rows) + advice_of(rows);
}

std::optional<std::string> why_no_effect(accelerator::Counters& counters) {
  if (!counters.layer_was_loaded) {
    return "the program made no OpenCL call, or used a loader of its own that ignores "
           "OPENCL_LAYERS";
  }
  const std::vector<SummaryRow> rows = rows_of(counters);
  if (rows.empty()) return "the program moved no bytes to or from a device";
  if (std::ranges::count(rows, Decision::taken_over, &SummaryRow::decision) != 0)
    return std::nullopt;
  const SummaryRow& largest = *std::ranges::max_element(rows, {}, &SummaryRow::bytes);
  if (largest.decision == Decision::shared_memory) return std::string(text_of(largest).cause);
  return fmt::format("most bytes moved by {}, and {}", method_name(largest),
                     text_of(largest).cause);
}

}  // namespace clferry::tools
