#pragma once

// The part of <clferry/mpi.hpp> that needs no MPI. Not part of the interface.

#include <clferry/engine.hpp>
#include <clferry/export.hpp>

#include <cstddef>

namespace clferry::detail {

/// Refuses views that overlap. The event ends as `after` does.
CLFERRY_API Event begin_exchange(const Engine& engine, const BufferView& destination,
                                 const BufferView& source, const WaitList& after);

/// The size of the pieces in which `bytes` are sent.
[[nodiscard]] CLFERRY_API std::size_t exchange_piece_bytes(std::size_t bytes);

}  // namespace clferry::detail
