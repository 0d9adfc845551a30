// Batches: every piece is checked before the first one starts.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "memory/pinned_registry.hpp"

#include <unordered_map>

namespace clferry {
namespace detail {
namespace {

/// Makes a `BatchRequest` from the caller's pieces. A batch may have very many, so what was learnt
/// about one piece's buffer and host memory is kept for the next.
class BatchBuilder {
 public:
  BatchBuilder(const Core& core, Direction direction, std::size_t pieces)
      : core_(core),
        call_(direction == Direction::upload ? "upload_batch" : "download_batch"),
        request_{direction} {
    request_.pieces.reserve(pieces);
    written_.reserve(pieces);
  }

  void add(std::size_t index, const Upload& piece) {
    require_fit(index, piece.source.size(), piece.destination.size());
    add(index, const_cast<std::byte*>(piece.source.data()), piece.destination, piece.source.size());
  }

  void add(std::size_t index, const Download& piece) {
    require_fit(index, piece.source.size(), piece.destination.size());
    add(index, piece.destination.data(), piece.source, piece.source.size());
  }

  [[nodiscard]] BatchRequest finish() {
    if (request_.direction == Direction::upload) place_written_ranges();
    if (const auto pair = find_overlap(std::move(written_))) {
      reject("{}: the destinations of pieces {} and {} overlap; put them in separate batches",
             call_, pair->first, pair->second);
    }
    return std::move(request_);
  }

 private:
  void require_fit(std::size_t index, std::size_t source, std::size_t destination) const {
    if (source > destination) {
      reject("{}: the source of piece {} has {} bytes but its destination has {}", call_, index,
             source, destination);
    }
  }

  void add(std::size_t index, std::byte* host, const BufferView& view, std::size_t bytes) {
    if (bytes == 0) return;
    if (host == nullptr) reject("{}: the host memory of piece {} is a null pointer", call_, index);
    if (const BufferState* const state = Access::state(view).get(); state != last_state_) {
      last_buffer_ = number_of(index, *state);
      last_state_ = state;
    }
    if (!region_.contains(host)) {
      region_ = pinned_region_at(host);
      if (region_.block) request_.blocks.push_back(region_.block);
    }
    request_.pieces.push_back({host, last_buffer_, Access::offset(view), bytes});
    const std::uint64_t begin = request_.direction == Direction::upload
                                    ? Access::offset(view)
                                    : reinterpret_cast<std::uintptr_t>(host);
    written_.push_back({begin, begin + bytes, index});
  }

  [[nodiscard]] std::size_t number_of(std::size_t index, const BufferState& state) {
    const auto [entry, is_new] = numbers_.try_emplace(state.storage.get(), numbers_.size());
    if (!is_new) return entry->second;
    if (state.core->context() != core_.context() || state.storage->is_mapped() ||
        state.storage->ownership()) {
      const std::string piece = fmt::format("{}: piece {}", call_, index);
      require_same_context(core_.context(), state.core->context(), piece, "the buffer");
      state.storage->require_unmapped(piece);
    }
    request_.buffers.push_back(state.storage);
    return entry->second;
  }

  /// Turns offsets in buffers into places in one address space, where buffers share bytes only if
  /// they are parts of the same one.
  void place_written_ranges() {
    struct Root {
      std::uint64_t bytes = 0;
      std::uint64_t start = 0;
    };
    std::unordered_map<cl_mem, Root> roots;
    for (const auto& buffer : request_.buffers) {
      std::uint64_t& bytes = roots[buffer->root()].bytes;
      bytes = std::max<std::uint64_t>(bytes, buffer->root_offset() + buffer->bytes());
    }
    std::uint64_t end = 0;
    for (auto& [memory, root] : roots) root.start = std::exchange(end, end + root.bytes);
    std::vector<std::uint64_t> starts;
    starts.reserve(request_.buffers.size());
    for (const auto& buffer : request_.buffers)
      starts.push_back(roots[buffer->root()].start + buffer->root_offset());
    for (std::size_t i = 0; i < written_.size(); ++i) {
      written_[i].begin += starts[request_.pieces[i].buffer];
      written_[i].end += starts[request_.pieces[i].buffer];
    }
  }

  const Core& core_;
  std::string_view call_;
  BatchRequest request_;
  std::vector<WrittenRange> written_;  ///< One for each of the request's pieces.
  std::unordered_map<const Storage*, std::size_t> numbers_;
  const BufferState* last_state_ = nullptr;
  std::size_t last_buffer_ = 0;
  PinnedRegion region_;
};

template <class Piece>
Event start_batch(const Engine& engine, Direction direction, std::span<const Piece> pieces,
                  const WaitList& list) {
  const auto& core = Access::core(engine);
  BatchBuilder builder(*core, direction, pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) builder.add(index, pieces[index]);
  BatchRequest request = builder.finish();
  if (request.pieces.empty())
    return event_without_work(core, kNothingToCopy, prerequisites_of(list));
  return start(core, core->copier.prepare_batch(std::move(request), prerequisites_of(list)));
}

}  // namespace
}  // namespace detail

Event Engine::upload_batch(std::span<const Upload> pieces, const WaitList& after) const {
  return detail::start_batch(*this, detail::Direction::upload, pieces, after);
}

Event Engine::download_batch(std::span<const Download> pieces, const WaitList& after) const {
  return detail::start_batch(*this, detail::Direction::download, pieces, after);
}

}  // namespace clferry
