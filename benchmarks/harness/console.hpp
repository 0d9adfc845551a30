#pragma once

#include <cstddef>

namespace clferry::bench {

/// Runs the cases that match the filter, and returns their number. On the console their counters
/// are plain figures, where Google Benchmark would print a rate of 0.000842 GB/s as "841.795u".
[[nodiscard]] std::size_t run_and_print_cases();

}  // namespace clferry::bench
