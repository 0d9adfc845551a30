#include "device/settings.hpp"

#include <clferry/size.hpp>

#include "base/environment.hpp"
#include "base/system.hpp"
#include "plan/tuning.hpp"

#include <charconv>

namespace clferry::detail {
namespace {

PathMode path_from_environment() {
  return choice_from_environment<PathMode>("CLFERRY_PATH", "auto, staged, driver or zero-copy",
                                           {{"auto", PathMode::automatic},
                                            {"staged", PathMode::staged},
                                            {"driver", PathMode::driver},
                                            {"zerocopy", PathMode::zero_copy}});
}

QueueMode queues_from_environment() {
  return choice_from_environment<QueueMode>(
      "CLFERRY_QUEUES", "auto, 3 or 1",
      {{"auto", QueueMode::automatic}, {"3", QueueMode::separate}, {"1", QueueMode::single}});
}

std::optional<unsigned> threads_from_environment() {
  const auto text = environment("CLFERRY_THREADS");
  if (!text || folded(*text) == "auto") return std::nullopt;
  unsigned threads = 0;
  const char* const end = text->data() + text->size();
  if (std::from_chars(text->data(), end, threads).ptr != end || threads < 1 ||
      threads > tuning::kMaxCopyThreads) {
    reject("CLFERRY_THREADS: \"{}\" is not understood; use auto or a number from 1 to {}", *text,
           tuning::kMaxCopyThreads);
  }
  return threads;
}

std::size_t pinned_limit_from_environment() {
  const auto text = environment("CLFERRY_PINNED_LIMIT");
  return text ? parse_size(*text, "CLFERRY_PINNED_LIMIT") : default_pinned_limit_bytes();
}

}  // namespace

std::size_t default_pinned_limit_bytes() { return system::usable_memory_bytes() / 2; }

Settings resolve_settings(const Options& options) {
  if (options.threads && (*options.threads < 1 || *options.threads > tuning::kMaxCopyThreads)) {
    reject("Options::threads is {}; use 1 to {}, or leave it unset", *options.threads,
           tuning::kMaxCopyThreads);
  }
  // Not value_or: a variable that a value in code overrides is not even read.
  return {
      .path = options.path ? *options.path : path_from_environment(),
      .queues = options.queues ? *options.queues : queues_from_environment(),
      .threads = options.threads ? options.threads : threads_from_environment(),
      .pinned_limit_bytes = options.pinned_limit_bytes ? *options.pinned_limit_bytes
                                                       : pinned_limit_from_environment(),
      .log = options.log ? *options.log : log_level_from_environment(),
      .trace = options.trace ? *options.trace : environment("CLFERRY_TRACE").value_or(""),
  };
}

}  // namespace clferry::detail
