#pragma once

#include <chrono>

namespace clferry::detail {

using Clock = std::chrono::steady_clock;

}  // namespace clferry::detail
