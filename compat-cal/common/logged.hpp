#pragma once

#include "entry_point.hpp"
#include "usage.hpp"

#include <clferry/log.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace clferry::cal {

inline void log_refusal() noexcept {
  // Programs spin on calls that keep failing.
  thread_local std::size_t logged_hash = 0;
  const std::string_view message = latest_error();
  const std::size_t hash = std::hash<std::string_view>()(message);
  if (std::exchange(logged_hash, hash) != hash) log(LogLevel::info, message);
}

inline bool is_refusal(CALresult result) {
  return result != CAL_RESULT_OK && result != CAL_RESULT_PENDING;
}

/// As `guarded`, and counts the call and its refusal for a summary.
template <class Work>
CALresult counted(const char* function, const Work& work) noexcept {
  const TimedUsage usage(Usage::Table::calls, function);
  const CALresult result = guarded(function, work);
  if (is_refusal(result)) count_usage(Usage::Table::refusals, latest_error());
  return result;
}

/// As `counted`, and logs a refusal at the `info` level, for programs that never show it.
template <class Work>
CALresult logged(const char* function, const Work& work) noexcept {
  const CALresult result = counted(function, work);
  if (is_refusal(result)) log_refusal();
  return result;
}

}  // namespace clferry::cal
