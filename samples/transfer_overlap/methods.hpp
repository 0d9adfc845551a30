#pragma once

// Four ways to do one job. Reading methods.cpp from top to bottom is the lesson of this sample.

#include "job.hpp"
#include "recorder.hpp"

#include <clferry/engine.hpp>

#include <memory>
#include <span>
#include <string>

namespace overlap {

struct Setting {
  const clferry::Engine& engine;  ///< The plain methods use only its context and device.
  const Job& job;
  Recorder& recorder;  ///< The engine reports its activity to it too.
  /// For the buffers that the mapped method fills.
  cl_mem_flags input_flags;
  /// False makes the plain methods wait where they would flush.
  bool overlap;
};

class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Untimed, before each loop, once the job has its new input.
  virtual void prepare() {}

  /// Does the job once. The result is in `output`, or in memory of the method's own.
  virtual std::span<const Word> run(std::span<Word> output) = 0;

  /// Valid after `run`.
  [[nodiscard]] virtual std::string description() const = 0;
};

[[nodiscard]] std::unique_ptr<Method> make_naive(const Setting& setting);
[[nodiscard]] std::unique_ptr<Method> make_mapped(const Setting& setting);
[[nodiscard]] std::unique_ptr<Method> make_pinned(const Setting& setting);
[[nodiscard]] std::unique_ptr<Method> make_stream(const Setting& setting);

}  // namespace overlap
