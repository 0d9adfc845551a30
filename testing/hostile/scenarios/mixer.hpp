#pragma once

#include <clferry/clferry.hpp>

#include "scenario.hpp"

namespace clferry::hostile {

/// Stands in for a filter's kernel: sets the counter of a counted output.
cl_int set_counter(const Chunk& chunk, std::size_t output, cl_uint count);

/// A kernel whose every output byte depends on the element's position in the stream, on that
/// element of both inputs, and on the elements `halo` away; and the same on the host.
class Mixer {
 public:
  /// What one launch computes. Sizes are those of an element.
  struct Recipe {
    cl_uint first_bytes = 1;
    cl_uint second_bytes = 1;
    cl_uint output_bytes = 1;
    cl_uint halo = 0;
    cl_uint salt = 0;
  };

  /// Serves every engine of `engine`'s context.
  explicit Mixer(const Engine& engine);

  /// Mixes the chunk's first and last input into `output`, from its element `output_start` on.
  cl_int launch(const Chunk& chunk, const Recipe& recipe, cl_mem output,
                std::size_t output_start = 0) const;

  /// Mixes `count` single bytes of `input` into `output`, each from an offset on, with no halo.
  Event launch(const Engine& engine, const Buffer& output, std::size_t output_offset,
               const Buffer& input, std::size_t input_offset, std::size_t count,
               const WaitList& after) const;

  static Bytes on_host(const Recipe& recipe, std::span<const std::byte> first,
                       std::span<const std::byte> second);

 private:
  Kernel kernel_;
};

}  // namespace clferry::hostile
