// clferry trace: draws a trace, and says how well its work overlaps.

#include "../trace/analysis.hpp"
#include "../trace/figures.hpp"
#include "../trace/reader.hpp"
#include "subcommand.hpp"

#include <support/drawing.hpp>
#include <support/system.hpp>
#include <support/text.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <system_error>

namespace clferry::tools {
namespace {

constexpr const char* kTraceCommand = "clferry trace";

/// Takes a time as this command prints one. A bare number is in milliseconds, as on the axis.
double parse_seconds(std::string_view text, std::string_view option) {
  const std::map<std::string_view, double> units = {
      {"", 1e-3}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  const auto unit = units.find(rest.substr(rest.starts_with(' ') ? 1 : 0));
  if (error != std::errc() || unit == units.end() || !std::isfinite(number) || number < 0) {
    throw support::UsageError(
        fmt::format("{} takes a time such as 12.5ms or 2s, not '{}'", option, text));
  }
  return number * unit->second;
}

trace::ReadOutcome read_into(trace::Analysis& analysis, const std::string& path) {
  std::ifstream file;
  if (path != "-") {
    file.open(support::path_of(path), std::ios::binary);
    if (const int cause = std::filesystem::is_directory(support::path_of(path)) ? EISDIR : errno;
        !file || cause == EISDIR) {
      throw std::system_error(cause, std::generic_category(), "cannot read " + path);
    }
  }
  try {
    return trace::read_trace(
        path == "-" ? std::cin : file,
        {.on_engine = [&](std::int64_t engine,
                          std::string_view name) { analysis.name_engine(engine, name); },
         .on_event = [&](const trace::Event& event) { analysis.add(event); }});
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} is not a trace from CLFERRY_TRACE: {}",
                                         path == "-" ? "standard input" : path, error.what()));
  }
}

std::vector<support::Panel> panels_of(const trace::Analysis& analysis,
                                      const trace::TimeRange& range) {
  std::vector<support::Panel> panels;
  for (const trace::EngineWork& work : analysis.engines()) {
    std::uint64_t events = 0;
    for (const trace::Total& total : work.totals) events += total.events;
    if (events == 0) continue;
    panels.push_back({work.device_name,
                      fmt::format("{} {}", events, events == 1 ? "event" : "events"),
                      &work.timeline, trace::figures_of(work, range.from)});
  }
  return panels;
}

void warn_of_losses(const trace::ReadOutcome& outcome, const trace::Analysis& analysis) {
  const auto warn = [](const std::string& text) {
    support::complain(kTraceCommand, "warning: " + text);
  };
  if (outcome.is_cut_short) warn("the trace was cut short, and is shown as far as it goes");
  if (outcome.ignored_events != 0) {
    warn(fmt::format("events left out as not clferry's, or for lack of a valid time: {}",
                     outcome.ignored_events));
  }
  if (analysis.late_events() != 0) {
    warn(fmt::format("events so far out of order that only a part of each is drawn: {}",
                     analysis.late_events()));
  }
}

int draw_trace(support::Arguments arguments) {
  std::string svg_path;
  trace::TimeRange range;
  support::CommandLine line(kTraceCommand, "FILE",
                            "Draws a trace that was written with CLFERRY_TRACE=FILE, and gives its "
                            "overlap, its rates and its\n"
                            "longest gaps. With - as the FILE, it reads standard input.");
  line.text("svg", "FILE", "also draw it as a picture", svg_path);
  line.custom("from", "TIME", "leave out what came before this time, such as 12.5ms or 2s",
              [&](const std::string& text) { range.from = parse_seconds(text, "--from"); });
  line.custom("to", "TIME", "leave out what came after this time",
              [&](const std::string& text) { range.to = parse_seconds(text, "--to"); });
  const std::string path = line.parse(arguments, 1, 1).front();
  if (range.to <= range.from) throw support::UsageError("--to must be later than --from");
  if (std::error_code missing;
      std::filesystem::equivalent(support::path_of(path), support::path_of(svg_path), missing)) {
    throw support::UsageError("--svg would overwrite the trace");
  }

  trace::Analysis analysis(range);
  const trace::ReadOutcome outcome = read_into(analysis, path);
  analysis.finish();
  const std::vector<support::Panel> panels = panels_of(analysis, range);
  const support::Drawing drawing = {support::path_of(path).filename().string(), panels, range.from};
  if (!panels.empty()) {
    fmt::print("{}", support::draw_as_text(drawing));
  } else if (analysis.engines().empty()) {
    fmt::print("The trace holds no copies and no kernels.\n");
  } else {
    fmt::print("Nothing ran in that time. The trace is {} long.\n",
               support::format_time(analysis.trace_seconds()));
  }
  std::fflush(stdout);
  warn_of_losses(outcome, analysis);
  if (!svg_path.empty()) support::draw_as_svg(drawing, svg_path);
  if (!outcome.damage.empty())
    throw std::runtime_error(
        fmt::format("{} is shown only up to where it is damaged: {}", path, outcome.damage));
  return 0;
}

const Subcommand kTrace("trace", "draw a trace, and say how well its work overlaps", draw_trace);

}  // namespace
}  // namespace clferry::tools
