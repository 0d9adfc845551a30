#include "work/trace.hpp"

#include "base/check.hpp"
#include "base/system.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace clferry::detail {

/// A file in Chrome's trace format, shared by the engines that name it. It is whole JSON after
/// every event, so that a program which crashes still leaves its trace.
class TraceFile {
 public:
  static TraceFile& open(const std::string& path, const Logger& logger) {
    // Never destroyed: engines may record until the process ends.
    static auto* const files = new std::map<std::string, TraceFile>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return files->try_emplace(path, path, logger).first->second;
  }

  TraceFile(std::filesystem::path path, const Logger& logger) : file_(system::claim_file(path)) {
    if (file_ == nullptr && errno == EWOULDBLOCK) {
      path.replace_extension(fmt::format("{}{}", system::process_id(), path.extension().string()));
      logger.write(LogLevel::warn,
                   "another process is writing the trace, so this one's goes to " + path.string());
      file_ = system::claim_file(path);
    }
    if (file_ == nullptr) {
      reject("CLFERRY_TRACE or Options::trace: cannot write \"{}\": {}", path.string(),
             std::strerror(errno));
    }
    seekable_ = std::fseek(file_, 0, SEEK_SET) == 0;
  }

  [[nodiscard]] int new_track_group() { return ++groups_; }

  void append(const nlohmann::json& event) {
    const std::string text = event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    const std::lock_guard lock(mutex_);
    if (failed_) return;
    // The format lets a pipe go without the closing bracket.
    if (!empty_ && seekable_) std::fseek(file_, -3, SEEK_END);
    std::fprintf(file_, "%s\n%s%s", empty_ ? "[" : ",", text.c_str(), seekable_ ? "\n]\n" : "");
    empty_ = false;
    failed_ = std::fflush(file_) != 0;
    if (failed_)
      throw std::runtime_error(fmt::format("the trace ends here: {}", std::strerror(errno)));
  }

 private:
  std::FILE* file_;
  std::atomic<int> groups_ = 0;
  std::mutex mutex_;
  bool seekable_ = false;
  bool empty_ = true;
  bool failed_ = false;
};

namespace {

constexpr int kTracksPerKind = 1000;

double microseconds(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

nlohmann::json label(const char* what, int group, int track, std::string_view name) {
  return {{"ph", "M"}, {"name", what}, {"pid", group}, {"tid", track}, {"args", {{"name", name}}}};
}

}  // namespace

Trace::Trace(std::function<void(const Activity&)> observer, const std::string& trace_path,
                   const std::string& device_name, Logger logger)
    : observer_(std::move(observer)), logger_(logger) {
  if (trace_path.empty()) return;
  file_ = &TraceFile::open(trace_path, logger);
  track_group_ = file_->new_track_group();
  try {
    file_->append(label("process_name", track_group_, 0, device_name));
  } catch (const std::runtime_error& error) {
    reject("CLFERRY_TRACE or Options::trace: cannot write \"{}\": {}", trace_path, error.what());
  }
}

void Trace::record(const Activity& activity) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    if (file_ != nullptr) trace(activity);
    if (observer_) observer_(activity);
  } catch (...) {
    logger_.write(LogLevel::error,
                  "recording the timeline: " + message_of(std::current_exception()));
  }
}

void Trace::trace(const Activity& activity) {
  auto& tracks = tracks_[activity.kind];
  const auto row = static_cast<std::size_t>(
      std::find_if(tracks.begin(), tracks.end(), [&](auto end) { return end <= activity.start; }) -
      tracks.begin());
  const int track = (static_cast<int>(activity.kind) + 1) * kTracksPerKind + static_cast<int>(row);
  if (row == tracks.size()) {
    tracks.emplace_back();
    file_->append(label("thread_name", track_group_, track, to_string(activity.kind)));
  }
  tracks[row] = activity.end;
  file_->append({{"ph", "X"},
                 {"name", to_string(activity.kind)},
                 {"pid", track_group_},
                 {"tid", track},
                 {"ts", microseconds(activity.start.time_since_epoch())},
                 {"dur", microseconds(activity.end - activity.start)},
                 {"args", {{"bytes", activity.bytes}}}});
}

}  // namespace clferry::detail
