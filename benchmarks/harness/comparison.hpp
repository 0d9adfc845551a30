#pragma once

// Timing several ways to do one job against each other.

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace clferry::bench {

/// One way to do a case's job. Only `run` is timed.
struct Contender {
  /// "clferry", or the baseline's name in the results: "opencl", "cuda", "pinned"...
  std::string name = {};
  /// Before each turn; may be empty.
  std::function<void()> prepare = {};
  /// Does the job once and waits for it. `sample` counts from zero in each turn.
  std::function<void(std::size_t sample)> run = {};
  /// After each turn: throws unless every sample of the turn gave the right bytes.
  std::function<void()> check = {};
};

/// What one case compares. The contenders take turns, round after round, so that whatever drifts
/// on the machine meets them all alike.
struct Comparison {
  /// The first is the subject, and the others are its baselines.
  std::vector<Contender> contenders = {};
  /// What one sample moves. Zero reports microseconds in place of a rate.
  std::size_t bytes = 0;
  std::size_t samples_per_turn = 1;
  /// Multiplies the most rounds, where a turn has a single short sample and they vary widely.
  std::size_t rounds_factor = 1;
  /// Whether a first round is run and thrown away.
  bool warm_up = true;
  /// How many such turns the subject gets.
  std::size_t warm_up_turns = 1;
  /// Whether to report the process's CPU use during each contender's turns.
  bool report_cpu = false;
  /// Adds figures of the case's own, after the last round; may be empty.
  std::function<void(std::map<std::string, double>& counters)> annotate = {};
};

/// How long to measure each contender.
struct Effort {
  std::size_t least_rounds = 3;
  std::size_t most_rounds = 25;
  /// Between those, a contender stops once it has been timed for this long.
  double enough_seconds = 0.3;
};

struct Measurement {
  double median_seconds = 0;  ///< Wall time of one sample.
  double cpu_percent = 0;     ///< Of one core.
};

/// One measurement for each contender, in their order.
[[nodiscard]] std::vector<Measurement> measure(const Comparison& comparison, const Effort& effort);

/// The wall time of `work`.
[[nodiscard]] double seconds_of(const std::function<void()>& work);

}  // namespace clferry::bench
