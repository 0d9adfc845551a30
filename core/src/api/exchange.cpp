#include <clferry/detail/exchange.hpp>

#include "api/copies.hpp"
#include "base/check.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>

namespace clferry::detail {

Event begin_exchange(const Engine& engine, const BufferView& destination, const BufferView& source,
                     const WaitList& after) {
  if (share_bytes(destination, source)) {
    reject("mpi_exchange: the source and the destination overlap; receive into other memory");
  }
  return engine.copy({}, {}, after);
}

std::size_t exchange_piece_bytes(std::size_t bytes) {
  // The first download and the last upload overlap nothing, so each is kept to a small share.
  constexpr std::size_t kWantedPieces = 16;
  return std::clamp(std::bit_floor(bytes / kWantedPieces), 512 * tuning::kKiB, 2 * tuning::kMiB);
}

}  // namespace clferry::detail
