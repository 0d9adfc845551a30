#pragma once

/// @file
/// Sends and receives device buffers over MPI, through pinned slots, with DMA overlapped with the
/// network. Optional: nothing else includes this header, and libclferry does not link MPI.
///
/// The calls block, and call MPI only from the calling thread. A transfer is several MPI messages
/// on the caller's communicator and tag, so it pairs only with another of these calls, and no other
/// thread may send or receive between the same ranks with that tag meanwhile. If a copy fails on
/// the sender both sides throw, and if on the receiver it alone does; neither hangs, and the tag
/// stays usable. The exception is a receiver whose host cannot spare 12 MiB for the slots: it
/// throws without taking the data.

#include <clferry/detail/mpi_ends.hpp>
#include <clferry/engine.hpp>

#include <mpi.h>

#include <cstddef>

namespace clferry {

/// The other end of a transfer. With `MPI_PROC_NULL` nothing moves. A receiver may give
/// `MPI_ANY_SOURCE` and `MPI_ANY_TAG`.
struct MpiPeer {
  MPI_Comm communicator = MPI_COMM_WORLD;
  int rank = MPI_PROC_NULL;
  int tag = 0;
};

/// What has arrived.
struct MpiReceipt {
  std::size_t bytes = 0;
  MpiPeer sender = {};
};

/// Sends `source` and receives into the start of `destination` at the same time, as `MPI_Sendrecv`
/// does, so neighbours in a ring cannot deadlock. The two must not overlap. Neither is touched
/// before `after` has succeeded. Throws if what arrives does not fit.
inline MpiReceipt mpi_exchange(const Engine& engine, const BufferView& destination,
                               const MpiPeer& from, const BufferView& source, const MpiPeer& to,
                               const WaitList& after = {}) {
  const Event gate = detail::begin_exchange(engine, destination, source, after);
  detail::MpiReceiver receiver(engine, destination, gate, from.communicator, from.rank, from.tag);
  detail::MpiSender sender(engine, source, gate, to.communicator, to.rank, to.tag);
  detail::run_to_end(sender, receiver);
  gate.wait();
  return {receiver.bytes(), {from.communicator, receiver.rank(), receiver.tag()}};
}

/// Returns when `source` may be changed, which may be only once the peer receives.
inline void mpi_send(const Engine& engine, const BufferView& source, const MpiPeer& to,
                     const WaitList& after = {}) {
  mpi_exchange(engine, {}, {}, source, to, after);
}

/// Returns when the bytes are at the start of `destination`.
inline MpiReceipt mpi_receive(const Engine& engine, const BufferView& destination,
                              const MpiPeer& from, const WaitList& after = {}) {
  return mpi_exchange(engine, destination, from, {}, {}, after);
}

}  // namespace clferry
