#pragma once

#include <clferry/stream_port.hpp>
#include <clferry/wait_list.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace clferry {

/// How far a stream has come.
struct Progress {
  std::size_t done_elements = 0;
  std::optional<std::size_t> total_elements = {};  ///< Unknown when only producers feed it.
};

/// The elements that a stream works on, out of longer data.
struct StreamPart {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// What `Engine::stream` moves. All inputs and outputs have the same number of elements, unless
/// they are `counted`.
///
/// The same range as an input and an output is worked on in place, and without a halo the chunk
/// has one buffer for both. No other overlap with an output is allowed. With no outputs the stream
/// is a reduction into a buffer of the caller's; with no inputs, a generator.
///
/// Any part of a range may be used at any time from `after` to the end of the stream. Nothing else
/// may change it meanwhile, not even the stream's callbacks.
struct StreamSpec {
  std::vector<StreamInput> inputs = {};
  std::vector<StreamOutput> outputs = {};
  /// Elements that each input also holds on either side of a chunk, for stencils.
  std::size_t halo = 0;
  /// Each chunk but the last has a multiple of this many elements: a work-group size, or a row.
  std::size_t granularity = 1;
  /// The most elements that a chunk may have, or zero for no bound. The engine may choose fewer.
  std::size_t max_chunk_elements = 0;
  WaitList after = {};
  /// Called after each chunk's results have arrived.
  std::function<void(const Progress&)> progress = {};
};

}  // namespace clferry
