#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace clferry::check {

template <class Work>
[[nodiscard]] double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

[[nodiscard]] inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Runs `round` once to warm up, and then for about `seconds`, at least once. Returns the median of
/// each figure in the arrays that it returns.
template <class Round>
[[nodiscard]] auto medians_over(double seconds, const Round& round) {
  auto figures = round();
  std::vector<std::vector<double>> samples(figures.size());
  for (double spent = 0; spent < seconds;) {
    spent += seconds_of([&] { figures = round(); });
    for (std::size_t index = 0; index < figures.size(); ++index)
      samples[index].push_back(figures[index]);
  }
  std::ranges::transform(samples, figures.begin(), median);
  return figures;
}

}  // namespace clferry::check
