#include "work/trace_file.hpp"

#include "base/check.hpp"
#include "base/process_hooks.hpp"

#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

namespace clferry::detail {
namespace {

constexpr std::chrono::milliseconds kWritePeriod{100};
constexpr std::chrono::seconds kFlushTimeout{1};
/// This much is written without waiting for the period to end.
constexpr std::size_t kWriteBytes = std::size_t{256} << 10;
/// Beyond this the file is not keeping up, and events are dropped.
constexpr std::size_t kMostPendingBytes = std::size_t{32} << 20;

constexpr std::string_view kSeparator = ",\n";
constexpr std::string_view kClosing = "\n]\n";

/// On the system's clock, because ThreadSanitizer does not see a lock taken by the steady one.
auto lock_deadline() { return std::chrono::system_clock::now() + kFlushTimeout; }

/// Never destroyed, because engines may record until the process ends.
struct OpenTraceFiles {
  std::timed_mutex mutex;
  std::map<std::string, TraceFile*> by_path;
};

}  // namespace

TraceFile& TraceFile::open(const std::string& path, const Logger& logger) {
  static auto* const files = new OpenTraceFiles;
  [[maybe_unused]] static const bool registered =
      (process::at_program_exit([] {
         const std::unique_lock lock(files->mutex, lock_deadline());
         if (!lock) return;
         for (const auto& [name, file] : files->by_path) file->flush();
       }),
       true);

  const std::lock_guard lock(files->mutex);
  if (const auto found = files->by_path.find(path); found != files->by_path.end()) {
    return *found->second;
  }
  return *files->by_path.emplace(path, new TraceFile(system::path_of(path), logger)).first->second;
}

TraceFile::TraceFile(std::filesystem::path path, const Logger& logger)
    : logger_(logger), file_(system::OutputFile::claim(path)) {
  if (!file_ && errno == EWOULDBLOCK) {
    path.replace_extension(fmt::format("{}{}", owner_process_, path.extension().string()));
    logger.write(LogLevel::warn,
                 "another process is writing the trace, so this one's goes to " + path.string());
    file_ = system::OutputFile::claim(path);
  }
  if (!file_) {
    reject("CLFERRY_TRACE or Options::trace: cannot write \"{}\": {}", path.string(),
           std::strerror(errno));
  }
  std::thread([this] { write_for_ever(); }).detach();
}

void TraceFile::append(std::string_view event) {
  const std::lock_guard lock(mutex_);
  if (has_failed_) return;
  const std::size_t before = pending_.size();
  if (before >= kMostPendingBytes) {
    if (!std::exchange(has_dropped_events_, true)) {
      logger_.write(LogLevel::warn, "the trace's file is not keeping up, so events are dropped");
    }
    return;
  }
  pending_.append(event).append(kSeparator);
  appended_bytes_ += pending_.size() - before;
  if (before == 0 || (before < kWriteBytes && pending_.size() >= kWriteBytes)) {
    changed_.notify_all();
  }
}

void TraceFile::flush() noexcept {
  // A forked child has no writing thread, and the pending events are its parent's.
  if (system::process_id() != owner_process_) return;
  // A signal handler that calls exit may have interrupted this very thread in `append`.
  std::unique_lock lock(mutex_, lock_deadline());
  if (!lock) return;
  if (process::other_threads_have_ended()) {
    // If the writing thread was ended in the middle of a write, the file is left as it is.
    const bool is_whole = written_bytes_ + pending_.size() == appended_bytes_;
    if (is_whole && !pending_.empty() && !has_failed_)
      has_failed_ = !write(std::exchange(pending_, {}));
    return;
  }
  const std::uint64_t wanted_bytes = appended_bytes_;
  while (written_bytes_ < wanted_bytes && !has_failed_) {
    flush_wanted_ = true;
    changed_.notify_all();
    const std::uint64_t before = written_bytes_;
    if (!changed_.wait_for(lock, kFlushTimeout, [&] { return written_bytes_ != before; })) return;
  }
}

void TraceFile::write_for_ever() {
  system::become_engine_thread("clferry-trace");
  system::block_write_signals();
  std::unique_lock lock(mutex_);
  while (!has_failed_) {
    changed_.wait(lock, [this] { return !pending_.empty(); });
    changed_.wait_for(lock, kWritePeriod,
                      [this] { return flush_wanted_ || pending_.size() >= kWriteBytes; });
    flush_wanted_ = false;
    std::string events = std::exchange(pending_, {});
    const std::size_t bytes = events.size();
    lock.unlock();
    const bool succeeded = write(std::move(events));
    if (!succeeded) {
      logger_.write(LogLevel::warn, fmt::format("the trace ends here: {}", std::strerror(errno)));
    }
    lock.lock();
    has_failed_ = !succeeded;
    written_bytes_ += bytes;
    changed_.notify_all();
  }
}

bool TraceFile::write(std::string events) {
  const bool is_first = !std::exchange(has_written_, true);
  if (is_first) events.insert(0, "[\n");
  if (!file_->is_exclusive()) return file_->append(events);

  events.replace(events.size() - kSeparator.size(), kSeparator.size(), kClosing);
  if (is_first) return file_->append(events);
  return file_->replace_end(kClosing.size(), events.insert(0, kSeparator));
}

}  // namespace clferry::detail
