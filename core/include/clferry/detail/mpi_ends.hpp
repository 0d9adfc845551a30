#pragma once

// The two state machines behind <clferry/mpi.hpp>. Not part of the interface.
//
// A transfer is a header and then its pieces, which MPI keeps in order. A sender whose copy has
// failed sends the remaining pieces empty, and a receiver that has failed still takes them all.

#include <clferry/detail/exchange.hpp>
#include <clferry/engine.hpp>
#include <clferry/error.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace clferry::detail {

inline void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text = {};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(ErrorCode::driver, std::string(call) + " failed: " + text.data());
}

struct MpiHeader {
  static constexpr std::uint64_t kMagic = 0x31'79'72'72'65'66'6c'63;  // "clferry1"

  std::uint64_t magic = 0;
  std::uint64_t bytes = 0;
  std::uint64_t piece_bytes = 0;
};

/// What both ends have: a ring of slots, each of which a piece passes through in two stages.
class MpiEnd {
 public:
  MpiEnd(const MpiEnd&) = delete;
  MpiEnd& operator=(const MpiEnd&) = delete;

  [[nodiscard]] bool done() const { return !header_pending_ && retired_ == pieces_; }
  [[nodiscard]] std::size_t bytes() const { return memory_->header.bytes; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int tag() const { return tag_; }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 protected:
  static constexpr std::size_t kSlots = 6;

  struct Slot {
    PinnedMemory memory;
    Event copy;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  /// All that MPI may hold a pointer to.
  struct Memory {
    MpiHeader header;
    MPI_Request header_request = MPI_REQUEST_NULL;
    std::array<Slot, kSlots> slots;
  };

  MpiEnd(const Engine& engine, BufferView view, Event gate, MPI_Comm communicator, int rank,
         int tag)
      : engine_(engine),
        view_(std::move(view)),
        gate_(std::move(gate)),
        communicator_(communicator),
        rank_(rank),
        tag_(tag) {}

  /// Requests are left only after MPI itself has failed. Their memory is leaked on purpose.
  ~MpiEnd() {
    bool in_use = abandon(memory_->header_request);
    for (Slot& each : memory_->slots) {
      in_use |= abandon(each.request);
      each.copy = {};
    }
    if (in_use) std::ignore = memory_.release();
  }

  /// Once the header is known.
  void make_slots() {
    const MpiHeader& header = memory_->header;
    pieces_ = header.bytes == 0 ? 0 : (header.bytes - 1) / header.piece_bytes + 1;
    for (std::size_t index = 0; index < std::min(pieces_, kSlots); ++index) {
      slot(index).memory = engine_.allocate_pinned(piece_bytes(index));
    }
  }

  [[nodiscard]] Slot& slot(std::size_t piece) { return memory_->slots[piece % kSlots]; }

  [[nodiscard]] std::size_t piece_bytes(std::size_t piece) const {
    const MpiHeader& header = memory_->header;
    return std::min(header.piece_bytes, header.bytes - piece * header.piece_bytes);
  }

  [[nodiscard]] std::span<std::byte> host_part(std::size_t piece) {
    return slot(piece).memory.bytes().first(piece_bytes(piece));
  }

  [[nodiscard]] BufferView device_part(std::size_t piece) const {
    return view_.slice(piece * memory_->header.piece_bytes, piece_bytes(piece));
  }

  [[nodiscard]] bool has_free_slot() const {
    return begun_ < pieces_ && begun_ - retired_ < kSlots;
  }

  [[nodiscard]] static bool test(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE) {
    int ended = 0;
    check_mpi(MPI_Test(&request, &ended, status), "MPI_Test");
    return ended != 0;
  }

  /// Runs `work` unless this end has failed, and keeps what it throws for the end of the transfer.
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!error_) work();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  /// Whether the piece's copy has ended, well or badly.
  [[nodiscard]] bool copy_ended(std::size_t piece) {
    const Event& copy = slot(piece).copy;
    if (!copy.ready()) return false;
    try {
      copy.wait();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
    }
    return true;
  }

  const Engine& engine_;
  BufferView view_;
  Event gate_;
  MPI_Comm communicator_;
  int rank_;
  int tag_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
  std::exception_ptr error_;
  bool header_pending_ = false;
  std::size_t pieces_ = 0;
  std::size_t begun_ = 0;    ///< Pieces that have entered the first stage,
  std::size_t handed_ = 0;   ///< the second,
  std::size_t retired_ = 0;  ///< and left it.

 private:
  static bool abandon(MPI_Request& request) {
    if (request == MPI_REQUEST_NULL) return false;
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    return true;
  }
};

/// Downloads each piece, then sends it.
class MpiSender : public MpiEnd {
 public:
  MpiSender(const Engine& engine, const BufferView& source, const Event& gate,
            MPI_Comm communicator, int rank, int tag)
      : MpiEnd(engine, source, gate, communicator, rank, tag) {
    if (rank == MPI_PROC_NULL) return;
    memory_->header = {MpiHeader::kMagic, source.size(), exchange_piece_bytes(source.size())};
    attempt([&] { make_slots(); });
    send(&memory_->header, sizeof(MpiHeader), memory_->header_request);
    header_pending_ = true;
  }

  /// Returns whether anything moved on.
  bool advance() {
    const std::size_t before = begun_ + handed_ + retired_;
    if (header_pending_) header_pending_ = !test(memory_->header_request);
    while (retired_ < handed_ && test(slot(retired_).request)) ++retired_;
    if (has_free_slot()) {
      attempt([&] {
        slot(begun_).copy = engine_.download(host_part(begun_), device_part(begun_), {gate_});
      });
      ++begun_;
    }
    for (; handed_ < begun_ && copy_ended(handed_); ++handed_) {
      const std::span<std::byte> piece = error_ ? std::span<std::byte>() : host_part(handed_);
      send(piece.data(), piece.size(), slot(handed_).request);
    }
    return begun_ + handed_ + retired_ != before;
  }

 private:
  void send(const void* data, std::size_t count, MPI_Request& request) {
    check_mpi(
        MPI_Isend(data, static_cast<int>(count), MPI_BYTE, rank_, tag_, communicator_, &request),
        "MPI_Isend");
  }
};

/// Receives each piece, then uploads it.
class MpiReceiver : public MpiEnd {
 public:
  MpiReceiver(const Engine& engine, const BufferView& destination, const Event& gate,
              MPI_Comm communicator, int rank, int tag)
      : MpiEnd(engine, destination, gate, communicator, rank, tag) {
    header_pending_ = rank != MPI_PROC_NULL;
  }

  /// Returns whether anything moved on. One piece at a time, since MPI may copy inside its calls.
  bool advance() {
    if (header_pending_) return take_header();
    const std::size_t before = begun_ + handed_ + retired_;
    while (retired_ < handed_ && copy_ended(retired_)) ++retired_;
    if (has_free_slot()) {
      receive(host_part(begun_).data(), piece_bytes(begun_), slot(begun_).request);
      ++begun_;
    }
    if (MPI_Status status; handed_ < begun_ && test(slot(handed_).request, &status)) {
      attempt([&] {
        if (count_of(status) != piece_bytes(handed_)) {
          throw Error(ErrorCode::driver, from() + "the sender could not read its buffer");
        }
        slot(handed_).copy = engine_.upload(device_part(handed_), host_part(handed_), {gate_});
      });
      ++handed_;
    }
    return begun_ + handed_ + retired_ != before;
  }

 private:
  bool take_header() {
    constexpr std::uint64_t kLargestPieceBytes = 1 << 30;
    MPI_Status status;
    int has_arrived = 0;
    check_mpi(MPI_Iprobe(rank_, tag_, communicator_, &has_arrived, &status), "MPI_Iprobe");
    if (has_arrived == 0) return false;
    header_pending_ = false;
    rank_ = status.MPI_SOURCE;
    tag_ = status.MPI_TAG;
    // The message may be another's, of any size, and too small a buffer is a fatal error in MPI.
    std::vector<std::byte> message(count_of(status));
    check_mpi(MPI_Recv(message.data(), static_cast<int>(message.size()), MPI_BYTE, rank_, tag_,
                       communicator_, MPI_STATUS_IGNORE),
              "MPI_Recv");
    MpiHeader& header = memory_->header;
    if (message.size() == sizeof(header)) std::memcpy(&header, message.data(), sizeof(header));
    attempt([&] {
      if (header.magic != MpiHeader::kMagic || header.piece_bytes == 0 ||
          header.piece_bytes > kLargestPieceBytes) {
        throw Error(ErrorCode::invalid_argument,
                    from() + "the message was not sent by mpi_send or mpi_exchange");
      }
    });
    if (error_) return true;
    make_slots();
    attempt([&] {
      if (bytes() > view_.size()) {
        throw Error(ErrorCode::invalid_argument, from() + std::to_string(bytes()) +
                                                     " bytes were sent but the destination has " +
                                                     std::to_string(view_.size()));
      }
    });
    return true;
  }

  void receive(void* data, std::size_t count, MPI_Request& request) {
    check_mpi(
        MPI_Irecv(data, static_cast<int>(count), MPI_BYTE, rank_, tag_, communicator_, &request),
        "MPI_Irecv");
  }

  [[nodiscard]] static std::size_t count_of(const MPI_Status& status) {
    int count = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
    return static_cast<std::size_t>(count);
  }

  [[nodiscard]] std::string from() const {
    return "receiving from rank " + std::to_string(rank_) + ": ";
  }
};

inline void run_to_end(MpiSender& sender, MpiReceiver& receiver) {
  while (!sender.done() || !receiver.done()) {
    const bool sent = sender.advance();
    if (!receiver.advance() && !sent) std::this_thread::yield();
  }
  sender.rethrow();
  receiver.rethrow();
}

}  // namespace clferry::detail
