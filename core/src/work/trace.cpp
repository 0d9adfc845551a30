#include "work/trace.hpp"

#include "base/check.hpp"
#include "work/trace_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace clferry::detail {
namespace {

constexpr int kTracksPerCategory = 1000;

double microseconds(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

/// A driver's strings need not be UTF-8.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The event that names an engine (a "process" of the format) or a track (a "thread").
std::string naming_event(std::string_view what, int engine, int track, std::string_view name) {
  return fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                     engine, track, json_string(name));
}

}  // namespace

Trace::Trace(std::function<void(const Activity&)> observer, const std::string& trace_path,
             const std::string& device_name, Logger logger)
    : observer_(std::move(observer)), logger_(logger) {
  if (trace_path.empty()) return;
  file_ = &TraceFile::open(trace_path, logger);
  engine_number_ = file_->next_engine_number();
  file_->append(naming_event("process_name", engine_number_, 0, device_name));
}

Trace::~Trace() {
  if (file_ != nullptr) file_->flush();
}

void Trace::record(const Activity& activity, const TraceLabel& label) noexcept {
  if (file_ != nullptr) {
    write({static_cast<int>(activity.kind) + 1, to_string(activity.kind)}, activity, label);
  }
  if (!observer_) return;
  const std::lock_guard lock(mutex_);
  try {
    observer_(activity);
  } catch (...) {
    logger_.write(LogLevel::error, "Options::on_activity: " + message_of(std::current_exception()));
  }
}

void Trace::write(const Category& category, const Activity& activity,
                  const TraceLabel& label) noexcept try {
  const std::lock_guard lock(mutex_);
  auto& tracks = tracks_[category.number];
  const auto free_track =
      std::find_if(tracks.begin(), tracks.end(), [&](auto end) { return end <= activity.start; });
  const int track =
      category.number * kTracksPerCategory + static_cast<int>(free_track - tracks.begin());
  if (free_track != tracks.end()) {
    *free_track = activity.end;
  } else {
    tracks.push_back(activity.end);
    file_->append(naming_event("thread_name", engine_number_, track, category.name));
  }
  file_->append(
      fmt::format(R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},)"
                  R"("args":{{"bytes":{}{}}}}})",
                  json_string(label.name.empty() ? category.name : label.name), category.name,
                  engine_number_, track, microseconds(activity.start.time_since_epoch()),
                  microseconds(activity.end - activity.start), activity.bytes,
                  label.chunk ? fmt::format(R"(,"chunk":{})", *label.chunk) : ""));
} catch (const std::bad_alloc&) {
  logger_.write(LogLevel::warn, "there is no memory for an event of the trace");
}

Trace::CallbackTimer::CallbackTimer(Trace& trace, TraceLabel label) noexcept
    : trace_(trace), label_(label) {
  if (trace.file_ != nullptr) start_ = std::chrono::steady_clock::now();
}

Trace::CallbackTimer::~CallbackTimer() {
  if (trace_.file_ == nullptr) return;
  constexpr Category kCallbacks = {static_cast<int>(Activity::Kind::host_copy) + 2, "callback"};
  trace_.write(kCallbacks, {.start = start_, .end = std::chrono::steady_clock::now()}, label_);
}

}  // namespace clferry::detail
