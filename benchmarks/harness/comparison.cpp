#include "harness/comparison.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <numeric>
#include <stdexcept>

namespace clferry::bench {
namespace {

struct Samples {
  std::vector<double> seconds;
  double cpu_seconds = 0;

  [[nodiscard]] double total_seconds() const {
    return std::accumulate(seconds.begin(), seconds.end(), 0.0);
  }
};

void take_turn(const Contender& contender, std::size_t count, Samples& samples) {
  try {
    if (contender.prepare) contender.prepare();
    const std::clock_t cpu_before = std::clock();
    for (std::size_t sample = 0; sample < count; ++sample) {
      samples.seconds.push_back(seconds_of([&] { contender.run(sample); }));
    }
    samples.cpu_seconds += static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
    contender.check();
  } catch (const std::exception& error) {
    throw std::runtime_error(contender.name + ": " + error.what());
  }
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<Measurement> measure(const Comparison& comparison, const Effort& effort) {
  if (comparison.warm_up) {
    Samples discarded;
    for (std::size_t turn = 1; turn < comparison.warm_up_turns; ++turn)
      take_turn(comparison.contenders.front(), comparison.samples_per_turn, discarded);
    for (const Contender& contender : comparison.contenders) {
      take_turn(contender, comparison.samples_per_turn, discarded);
    }
  }

  std::vector<Samples> samples(comparison.contenders.size());
  for (std::size_t round = 0; round < effort.most_rounds; ++round) {
    for (std::size_t index = 0; index < samples.size(); ++index) {
      if (round < effort.least_rounds || samples[index].total_seconds() < effort.enough_seconds) {
        take_turn(comparison.contenders[index], comparison.samples_per_turn, samples[index]);
      }
    }
  }

  std::vector<Measurement> measurements;
  measurements.reserve(samples.size());
  for (const Samples& each : samples) {
    measurements.push_back({median(each.seconds), 100 * each.cpu_seconds / each.total_seconds()});
  }
  return measurements;
}

}  // namespace clferry::bench
