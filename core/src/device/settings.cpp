#include "device/settings.hpp"

#include <clferry/size.hpp>

#include "base/check.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>

namespace clferry::detail {
namespace {

constexpr unsigned kMaxThreads = 1024;

/// The value that the variable spells, or the first choice if it is unset.
template <class T>
T choose(const char* name, std::string_view allowed,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  const auto text = environment(name);
  if (!text) return choices.begin()->second;
  std::string word = folded(*text);
  std::erase_if(word, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  for (const auto& [spelling, value] : choices) {
    if (word == spelling && text->front() != '-') return value;
  }
  reject("{}: \"{}\" is not understood; use {}", name, *text, allowed);
}

PathMode path_from_environment() {
  return choose<PathMode>("CLFERRY_PATH", "auto, staged or zero-copy",
                          {{"auto", PathMode::automatic},
                           {"staged", PathMode::staged},
                           {"zerocopy", PathMode::zero_copy}});
}

QueueMode queues_from_environment() {
  return choose<QueueMode>(
      "CLFERRY_QUEUES", "auto, 3 or 1",
      {{"auto", QueueMode::automatic}, {"3", QueueMode::separate}, {"1", QueueMode::single}});
}

unsigned threads_from_environment() {
  const auto text = environment("CLFERRY_THREADS");
  if (!text || folded(*text) == "auto") {
    const unsigned cpus = system::usable_cpus();
    return std::clamp(cpus - std::min(cpus, tuning::kReservedCpus), 1U, tuning::kDefaultThreads);
  }
  unsigned threads = 0;
  const char* const end = text->data() + text->size();
  if (std::from_chars(text->data(), end, threads).ptr != end || threads < 1 ||
      threads > kMaxThreads) {
    reject("CLFERRY_THREADS: \"{}\" is not understood; use auto or a number from 1 to {}", *text,
           kMaxThreads);
  }
  return threads;
}

std::size_t pinned_limit_from_environment() {
  const auto text = environment("CLFERRY_PINNED_LIMIT");
  return text ? parse_size(*text, "CLFERRY_PINNED_LIMIT") : system::usable_memory_bytes() / 2;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || trimmed(value).empty()) return std::nullopt;
  return std::string(trimmed(value));
}

LogLevel log_level_from_environment() {
  return choose<LogLevel>("CLFERRY_LOG", "error, warn, info or debug",
                          {{"warn", LogLevel::warn},
                           {"warning", LogLevel::warn},
                           {"error", LogLevel::error},
                           {"info", LogLevel::info},
                           {"debug", LogLevel::debug}});
}

Settings resolve_settings(const Options& options) {
  if (options.threads && (*options.threads < 1 || *options.threads > kMaxThreads)) {
    reject("Options::threads is {}; use 1 to {}, or leave it unset", *options.threads, kMaxThreads);
  }
  // Not value_or: a variable that a value in code overrides is not even read.
  return {
      .path = options.path ? *options.path : path_from_environment(),
      .queues = options.queues ? *options.queues : queues_from_environment(),
      .threads = options.threads ? *options.threads : threads_from_environment(),
      .pinned_limit_bytes = options.pinned_limit_bytes ? *options.pinned_limit_bytes
                                                       : pinned_limit_from_environment(),
      .log = options.log ? *options.log : log_level_from_environment(),
      .trace = options.trace ? *options.trace : environment("CLFERRY_TRACE").value_or(""),
  };
}

}  // namespace clferry::detail
