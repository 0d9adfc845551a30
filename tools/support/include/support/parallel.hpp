#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace clferry::support {

/// Calls `work(begin, end)` on several threads for parts of `[0, count)` that start at multiples of
/// 1024, and throws what the earliest part threw. For making and checking large amounts of data.
template <class Work>
void in_parallel(std::size_t count, const Work& work) {
  constexpr std::size_t kLeastShare = std::size_t{1} << 21;
  const std::size_t threads = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, 16);
  const std::size_t share = std::max(kLeastShare, (count / threads / 1024 + 1) * 1024);
  std::vector<std::future<void>> helpers;
  for (std::size_t begin = share; begin < count; begin += share) {
    helpers.push_back(std::async(std::launch::async, work, begin, std::min(count, begin + share)));
  }
  work(0, std::min(count, share));
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace clferry::support
