#pragma once

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace overlap {

using Word = std::uint32_t;

/// What every method must do: take the input through the kernel, into host memory.
class Job {
 public:
  /// The kernel runs `wavefronts` groups of 64 work-items on each compute unit.
  Job(const clferry::Engine& engine, std::size_t bytes, unsigned wavefronts);

  /// Gives the input new values, so that nothing left over from a loop can pass for the next one's.
  void refresh_input();

  /// Random words in ordinary memory.
  [[nodiscard]] std::span<const Word> input() const { return input_; }

  /// How many times the kernel works each word over.
  [[nodiscard]] unsigned passes() const { return passes_; }
  void set_passes(unsigned passes) { passes_ = passes; }

  /// Sets the passes so that the kernel takes about as long as a pinned upload, which is where
  /// overlap has the most to gain.
  void balance_passes();

  /// Enqueues the kernel on the first `words` of both buffers.
  void enqueue(cl_command_queue queue, cl_mem in, cl_mem out, std::size_t words,
               std::span<const cl_event> after = {}, cl_event* done = nullptr) const;

  /// The same on a chunk of a stream.
  [[nodiscard]] cl_int launch(const clferry::Chunk& chunk) const;

  /// Throws, naming the first wrong word, unless `output` is the job's result.
  void check(std::span<const Word> output) const;

 private:
  const clferry::Engine& engine_;
  clferry::Kernel kernel_;
  std::size_t work_items_;
  std::vector<Word> input_;
  unsigned passes_ = 1;
};

}  // namespace overlap
