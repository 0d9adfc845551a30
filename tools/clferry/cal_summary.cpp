#include "cal_summary.hpp"

#include "usage.hpp"

#include <clferry/size.hpp>
#include <support/system.hpp>
#include <support/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace clferry::tools {
namespace {

using cal::Usage;

/// The rows in use, the costliest first.
std::vector<const Usage::Row*> sorted_rows(const Usage& usage, Usage::Table table) {
  std::vector<const Usage::Row*> rows;
  for (const Usage::Row& row : usage.rows(table)) {
    if (row.key != 0) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Usage::Row* row) {
    return std::pair(row->time_ns.load(), row->bytes.load());
  });
  return rows;
}

std::string label_of(const Usage::Row& row) {
  return support::printable({row.label.begin(), std::ranges::find(row.label, '\0')});
}

/// Empty for a table with no rows. A column of zeros is left blank.
std::string usage_table(const Usage& usage, Usage::Table table, const char* title) {
  const std::vector<const Usage::Row*> rows = sorted_rows(usage, table);
  if (rows.empty()) return {};
  const bool has_bytes = std::ranges::any_of(rows, [](auto row) { return row->bytes != 0; });
  const bool has_time = std::ranges::any_of(rows, [](auto row) { return row->time_ns != 0; });
  const auto line = [&](const std::string& label, const auto& count, const std::string& bytes,
                        const std::string& time) {
    std::string text = fmt::format("{:<44}{:>10}{:>12}{:>12}", label, count, has_bytes ? bytes : "",
                                   has_time ? time : "");
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = '\n' + line(title, "count", "bytes", "time");
  for (const Usage::Row* row : rows) {
    text += line("  " + label_of(*row), row->count.load(), format_size(row->bytes),
                 support::format_time(static_cast<double>(row->time_ns) * 1e-9));
  }
  return text;
}

std::string list_refusals(const Usage& usage) {
  std::string text;
  for (const Usage::Row* row : sorted_rows(usage, Usage::Table::refusals))
    text += support::wrap(label_of(*row), fmt::format("  {} x ", row->count.load()));
  return text.empty() ? "\nNo call was refused.\n" : "\nRefused\n" + text;
}

std::string cal_summary_of(const Usage& usage, double seconds) {
  using enum Usage::Table;
  if (sorted_rows(usage, calls).empty()) {
    return "clferry run: the program made no CAL call; for a program that uses OpenCL, add "
           "--accelerate\n";
  }
  return fmt::format("\nclferry: what the program asked of CAL in {}\n",
                     support::format_time(seconds)) +
         usage_table(usage, calls, "Calls, with the time spent in them") +
         usage_table(usage, extensions, "Extensions asked for") +
         usage_table(usage, resources, "Resources") + usage_table(usage, builds, "Kernels built") +
         usage_table(usage, launches, "Launches, with their time on the device") +
         usage_table(usage, copies, "Copies, also for maps and launches") + list_refusals(usage);
}

}  // namespace

Report summarize_cal_program() {
  const std::string name = make_shared_memory(sizeof(Usage));
  const Usage* const usage = Usage::map(name);
  if (usage == nullptr) throw std::runtime_error("cannot map " + name);
  support::set_variable(Usage::kVariable, name);
  return [usage, start = std::chrono::steady_clock::now()](bool has_started) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (has_started || !sorted_rows(*usage, Usage::Table::calls).empty())
      std::fputs(cal_summary_of(*usage, elapsed.count()).c_str(), stderr);
  };
}

}  // namespace clferry::tools
