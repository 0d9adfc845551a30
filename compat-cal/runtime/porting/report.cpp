#include "report.hpp"

#include "entry_point.hpp"

#include <clferry/detail/process.hpp>
#include <clferry/log.hpp>

#include <cstdio>
#include <map>
#include <mutex>
#include <set>

namespace clferry::cal {
namespace {

namespace fs = std::filesystem;

struct Totals {
  std::size_t launches = 0;
  std::size_t differing = 0;
  bool has_close_floats = false;
  std::chrono::duration<double, std::milli> il_time{};
  std::chrono::duration<double, std::milli> replacement_time{};
};

struct Report {
  std::mutex mutex;
  fs::path folder;
  std::map<fs::path, Totals> found_files;
};

Report& the_report() {
  static Report& report = *new Report;  // Never destroyed, since it is read at exit.
  return report;
}

/// The user asked for these lines, so they do not depend on CLFERRY_LOG.
void print_about(const fs::path& file, const std::string& text) {
  std::fprintf(stderr, "clferry: %s: %s\n", file.stem().string().c_str(), text.c_str());
}

std::string verdict_of(const Totals& totals) {
  if (totals.differing != 0) return fmt::format("{} DIFFERENT", totals.differing);
  return totals.has_close_floats ? "equal within the tolerance for floats" : "identical";
}

void print_totals() {
  Report& report = the_report();
  const std::lock_guard lock(report.mutex);
  for (const auto& [file, totals] : report.found_files) {
    if (totals.launches == 0) continue;
    const auto launches = static_cast<double>(totals.launches);
    print_about(
        file,
        fmt::format("{} compared, {}; each took {:.3f} ms from the IL and {:.3f} ms "
                    "from the file",
                    totals.launches == 1 ? "1 launch" : fmt::format("{} launches", totals.launches),
                    verdict_of(totals), totals.il_time.count() / launches,
                    totals.replacement_time.count() / launches));
  }

  std::set<std::string> unused;
  for (const fs::directory_entry& entry : fs::directory_iterator(report.folder)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".cl" && !report.found_files.contains(file))
      unused.insert(file.filename().string());
  }
  if (!unused.empty()) {
    log(LogLevel::warn,
        fmt::format("no launch used {}, in {}; check the names against those of a dump",
                    fmt::join(unused, " or "), report.folder.string()));
  } else if (report.found_files.empty()) {
    log(LogLevel::warn,
        fmt::format("{} has no .cl file; --dump writes them", report.folder.string()));
  }
}

}  // namespace

void report_at_exit(const fs::path& folder) {
  detail::process::at_exit([]() noexcept { guarded("exit", print_totals); });
  const std::lock_guard lock(the_report().mutex);
  the_report().folder = folder;
}

void report_file_found(const fs::path& file) {
  const std::lock_guard lock(the_report().mutex);
  the_report().found_files.try_emplace(file);
}

void report_replacement(const fs::path& file) { print_about(file, "replaced by " + file.string()); }

void report_comparison(const fs::path& file, const ComparisonResult& result) {
  const std::lock_guard lock(the_report().mutex);
  Totals& totals = the_report().found_files[file];
  ++totals.launches;
  totals.has_close_floats |= result.has_close_floats;
  totals.il_time += result.il_time;
  totals.replacement_time += result.replacement_time;
  if (!result.difference.empty() && totals.differing++ == 0) {
    print_about(file, fmt::format("launch {} differs: {}", totals.launches, result.difference));
  } else if (totals.launches == 1) {
    print_about(file, "launch 1 is " + verdict_of(totals));
  }
}

}  // namespace clferry::cal
