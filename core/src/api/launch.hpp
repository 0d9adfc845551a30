#pragma once

// The launches of an engine, a chunk and a frame, with arguments whose number is known only at run
// time.

#include <clferry/engine.hpp>

#include <span>

namespace clferry::detail {

/// As `Engine::launch`.
[[nodiscard]] Event launch(const Engine& engine, cl_kernel kernel, const NDRange& range,
                           std::span<const KernelArgument> arguments, const WaitList& after);

/// As `Engine::fill`, with the bytes of the value.
[[nodiscard]] Event fill(const Engine& engine, const BufferView& destination,
                         std::span<const std::byte> pattern, const WaitList& after);

/// As `launch` of the `Chunk` or the `FrameStep` that has this record.
[[nodiscard]] cl_int launch_with(LaunchRecord* record, cl_kernel kernel, const NDRange& range,
                                 std::span<const KernelArgument> arguments);

}  // namespace clferry::detail
