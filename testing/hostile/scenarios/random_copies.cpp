#include "random_copies.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "work_graph.hpp"

namespace clferry::hostile {
namespace {

using Kind = Arena::Kind;
using Touch = WorkGraph::Touch;

constexpr int kArenasOfEachKind = 3;

Touch reading(const Place& place, const Extent& extent) {
  return {place.arena, place.bounds(extent), false};
}

Touch writing(const Place& place, const Extent& extent) {
  return {place.arena, place.bounds(extent), true};
}

std::string describe_box(const Place& place, const Extent& extent) {
  static constexpr std::array kNames{"host", "buffer", "image", "file"};
  return std::to_string(extent.row_bytes) + "x" + std::to_string(extent.rows) + "x" +
         std::to_string(extent.slices) + " at " + kNames.at(static_cast<int>(place.arena->kind)) +
         "+" + std::to_string(place.offset);
}

/// The engines that a graph has beside its first.
struct OtherEngines {
  Engine partner;  ///< In the same context.
  Engine peer;     ///< In a context of its own.
};

class RandomCopies {
 public:
  RandomCopies(const Engine& engine, const OtherEngines* others, const Mixer& mixer,
               const Trial& trial, Outcome& outcome)
      : engine_(engine),
        others_(others),
        mixer_(mixer),
        trial_(trial),
        outcome_(outcome),
        dice_(trial.seed) {}

  void run() {
    try {
      for (int i = 0; i < kArenasOfEachKind; ++i) {
        add_arena(Kind::host);
        add_arena(Kind::buffer);
      }
      if (engine_.info().has_images) add_arena(Kind::image);
      for (int i = 0; i < trial_.steps; ++i) {
        (this->*dice_.among(kMoves))();
        trial_.stepped();
      }
      for (Arena& arena : arenas_) inspect_whole(arena);
      inspect_file_and_peer();
    } catch (const Error& error) {
      outcome_.note_error(error.what());
    }
    graph_.finish();
    for (const Arena& arena : arenas_) {
      if (arena.host) arena.host->check_guards(outcome_);
    }
  }

 private:
  void add_arena(Kind kind) {
    Arena& arena = arenas_.emplace_back(engine_, dice_, kind, trial_.largest_bytes);
    if (kind == Kind::host) return;
    const auto whole = Place::all_of(arena);
    const Bytes& contents = first_contents_.emplace_back(arena.model);
    graph_.add("the first upload", {writing(whole.first, whole.second)},
               [&](const WaitList& after) {
                 return any_engine().upload_rect(whole.first.device_surface(),
                                                 {contents.data(), whole.first.row_pitch_bytes},
                                                 whole.second, after);
               });
  }

  Arena& any_of(std::initializer_list<Kind> kinds) {
    for (;;) {
      Arena& arena = dice_.among(arenas_);
      if (std::find(kinds.begin(), kinds.end(), arena.kind) != kinds.end()) return arena;
    }
  }

  Event start_plain(const Place& to, const Place& from, std::size_t bytes, const WaitList& after) {
    const auto view = [&](const Place& place) { return place.view(bytes); };
    if (from.arena->file)
      return any_engine().upload_file(view(to), from.arena->file->path, from.offset, after);
    if (to.arena->file)
      return any_engine().download_file(to.arena->file->path, view(from), to.offset, after);
    if (peer_ && (to.arena == &*peer_ || from.arena == &*peer_))
      return any_engine().copy_peer(view(to), view(from), after);
    if (from.arena->host) return any_engine().upload(view(to), from.host_range(bytes), after);
    if (to.arena->host) return any_engine().download(to.host_range(bytes), view(from), after);
    return any_engine().copy(view(to), view(from), after);
  }

  Event start_pitched(const Place& to, const Place& from, const Extent& extent,
                      const WaitList& after) {
    if (to.arena->host && from.arena->host) {
      return any_engine().copy_host_rect(to.host_surface(), from.host_surface(), extent, after);
    }
    if (from.arena->host) {
      return any_engine().upload_rect(to.device_surface(), from.host_surface(), extent, after);
    }
    if (to.arena->host) {
      return any_engine().download_rect(to.host_surface(), from.device_surface(), extent, after);
    }
    return any_engine().copy_rect(to.device_surface(), from.device_surface(), extent, after);
  }

  void copy_between(Arena& destination, Arena& source, bool plain) {
    const Extent extent = Place::random_extent(dice_, destination, source, plain);
    const Place to = Place::random(dice_, destination, extent);
    const Place from = Place::random(dice_, source, extent);
    if (writing(to, extent).conflicts_with(reading(from, extent))) return;
    graph_.add("a copy of " + describe_box(from, extent) + " to " + describe_box(to, extent),
               {writing(to, extent), reading(from, extent)}, [&](const WaitList& after) {
                 return plain ? start_plain(to, from, extent.row_bytes, after)
                              : start_pitched(to, from, extent, after);
               });
    to.write_model(extent, from.read_model(extent));
  }

  void copy_either_way(Arena& other) {
    Arena& buffer = any_of({Kind::buffer});
    return dice_.one_in(2) ? copy_between(buffer, other, true) : copy_between(other, buffer, true);
  }

  void plain_copy() { copy_either_way(any_of({Kind::host, Kind::buffer})); }

  void file_copy() {
    if (!file_) file_.emplace(engine_, dice_, Kind::file, trial_.largest_bytes);
    copy_either_way(*file_);
  }

  void peer_copy() {
    if (others_ == nullptr) return;
    if (!peer_) {
      peer_.emplace(others_->peer, dice_, Kind::buffer, trial_.largest_bytes);
      others_->peer.upload(peer_->buffer, peer_->model).wait();
    }
    copy_either_way(*peer_);
  }

  // Most pieces are short, so that many find a place that no other has written.
  void batch() {
    const bool uploads = dice_.one_in(2);
    std::vector<Upload> up;
    std::vector<Download> down;
    std::vector<Touch> touches;
    for (std::size_t tries = dice_.size_up_to(60); tries > 0; --tries) {
      Arena& host = any_of({Kind::host});
      Arena& buffer = any_of({Kind::buffer});
      const std::size_t most = Place::random_extent(dice_, host, buffer, true).row_bytes;
      const Extent extent{dice_.one_in(10) ? most : 1 + most / 64};
      const Place to = Place::random(dice_, uploads ? buffer : host, extent);
      const Place from = Place::random(dice_, uploads ? host : buffer, extent);
      const Touch written = writing(to, extent);
      if (std::ranges::any_of(touches, [&](const Touch& t) { return t.conflicts_with(written); }))
        continue;
      touches.insert(touches.end(), {written, reading(from, extent)});
      if (uploads) {
        up.push_back({to.view(extent.row_bytes), from.host_range(extent.row_bytes)});
      } else {
        down.push_back({to.host_range(extent.row_bytes), from.view(extent.row_bytes)});
      }
      to.write_model(extent, from.read_model(extent));
    }
    graph_.add("a batch of " + std::to_string(up.size() + down.size()), touches,
               [&](const WaitList& after) {
                 return uploads ? any_engine().upload_batch(up, after)
                                : any_engine().download_batch(down, after);
               });
  }

  void pitched_copy() {
    Arena& destination = dice_.among(arenas_);
    copy_between(destination, dice_.among(arenas_), false);
  }

  // Streams that read overlapping host ranges run at the same time.
  void stream() {
    constexpr cl_uint kElementBytes = 16;
    Arena& source = any_of({Kind::host});
    Arena& destination = any_of({Kind::host});
    const std::size_t count =
        Place::random_extent(dice_, source, destination, true).row_bytes / kElementBytes;
    if (count == 0) return;
    const Extent extent{count * kElementBytes};
    const Place from = Place::random(dice_, source, extent);
    Place to = Place::random(dice_, destination, extent);
    if (writing(to, extent).conflicts_with(reading(from, extent))) to = from;
    const Mixer::Recipe recipe{kElementBytes, kElementBytes, kElementBytes};
    StreamSpec spec{.inputs = {elements(from.host_range(extent.row_bytes), kElementBytes)},
                    .outputs = {elements(to.host_range(extent.row_bytes), kElementBytes)},
                    .max_chunk_elements = 1 + count / dice_.between(1, 6)};
    graph_.add("a stream of " + describe_box(from, extent) + " to " + describe_box(to, extent),
               {writing(to, extent), reading(from, extent)}, [&](const WaitList& after) {
                 spec.after = after;
                 return any_engine().stream(spec, [&mixer = mixer_, recipe](const Chunk& chunk) {
                   return mixer.launch(chunk, recipe, chunk.outputs[0]);
                 });
               });
    const Bytes input = from.read_model(extent);
    to.write_model(extent, Mixer::on_host(recipe, input, input));
  }

  std::pair<Place, Extent> random_range(Arena& arena) {
    const Extent extent = Place::random_extent(dice_, arena, arena, true);
    return {Place::random(dice_, arena, extent), extent};
  }

  void own_command() {
    const auto [place, extent] = random_range(any_of({Kind::buffer}));
    const auto value = static_cast<std::byte>(dice_.below(256));
    const auto fill = [value, buffer = place.arena->buffer, offset = place.offset,
                       bytes = extent.row_bytes](cl_command_queue queue, cl_event* last) {
      return clEnqueueFillBuffer(queue, buffer.native(), &value, 1, offset, bytes, 0, nullptr,
                                 last);
    };
    graph_.add("a fill of " + describe_box(place, extent), {writing(place, extent)},
               [&](const WaitList& after) { return any_engine().enqueue(fill, after); });
    place.write_model(extent, Bytes(extent.row_bytes, value));
  }

  void fill() {
    using Value = std::array<std::byte, 8>;
    const auto [place, wanted] = random_range(any_of({Kind::buffer}));
    const Extent extent{wanted.row_bytes / sizeof(Value) * sizeof(Value)};
    if (extent.row_bytes == 0) return;
    Value value;
    dice_.fill(value);
    graph_.add("a fill with 8 bytes of " + describe_box(place, extent), {writing(place, extent)},
               [&, view = place.view(extent.row_bytes)](const WaitList& after) {
                 return any_engine().fill(view, value, after);
               });
    const std::vector values(extent.row_bytes / sizeof(Value), value);
    place.write_model(extent, std::as_bytes(std::span(values)));
  }

  void launch() {
    Arena& source = any_of({Kind::buffer});
    Arena& destination = any_of({Kind::buffer});
    const Extent extent = Place::random_extent(dice_, source, destination, true);
    const Place from = Place::random(dice_, source, extent);
    const Place to = Place::random(dice_, destination, extent);
    if (writing(to, extent).conflicts_with(reading(from, extent))) return;
    graph_.add("a launch on " + describe_box(from, extent) + " to " + describe_box(to, extent),
               {writing(to, extent), reading(from, extent)}, [&](const WaitList& after) {
                 const Event ran =
                     mixer_.launch(any_engine(), destination.buffer, to.offset, source.buffer,
                                   from.offset, extent.row_bytes, after);
                 return dice_.one_in(3) ? any_engine().join({ran}) : ran;
               });
    const Bytes input = from.read_model(extent);
    to.write_model(extent, Mixer::on_host({}, input, input));
  }

  void check_and_store(const Place& place, std::span<std::byte> bytes, MapAccess access) {
    const Extent extent{bytes.size()};
    if (access != MapAccess::overwrite) {
      outcome_.check(bytes, place.read_model(extent), "a look at " + describe_box(place, extent));
    }
    if (access == MapAccess::read) return;
    dice_.fill(bytes);
    place.write_model(extent, bytes);
  }

  void touch_from_host() {
    static constexpr std::array kAccesses{MapAccess::read, MapAccess::read_write,
                                          MapAccess::overwrite};
    const MapAccess access = dice_.among(kAccesses);
    Arena& arena = any_of({Kind::host, Kind::buffer});
    const auto [place, extent] = random_range(arena);
    if (arena.host) {
      if (!graph_.wait_for({&arena, place.bounds(extent), access != MapAccess::read})) return;
      return check_and_store(place, place.host_range(extent.row_bytes), access);
    }
    if (!graph_.wait_for({&arena, {0, arena.model.size()}, true})) return;
    Mapping mapping = arena.buffer.slice(place.offset, extent.row_bytes).map(access);
    check_and_store(place, mapping.bytes(), access);
    mapping.unmap();
  }

  void observe(const Place& place, const Extent& extent) {
    WorkGraph::Observation observation{{}, place.read_model(extent)};
    observation.actual.resize(observation.expected.size());
    const HostSurface packed{observation.actual.data(),
                             static_cast<std::ptrdiff_t>(extent.row_bytes)};
    graph_.add(
        "a download of " + describe_box(place, extent), {reading(place, extent)},
        [&](const WaitList& after) {
          return any_engine().download_rect(packed, place.device_surface(), extent, after);
        },
        std::move(observation));
  }

  void observe_part() {
    const auto [place, extent] = random_range(any_of({Kind::buffer}));
    observe(place, extent);
  }

  void inspect_whole(Arena& arena) {
    const auto [place, extent] = Place::all_of(arena);
    if (!arena.host) return observe(place, extent);
    if (graph_.wait_for(reading(place, extent))) {
      check_and_store(place, arena.host->bytes(), MapAccess::read);
    }
  }

  void inspect_file_and_peer() {
    const auto is_sound = [&](const std::optional<Arena>& arena) {
      return arena && graph_.wait_for({&*arena, {0, arena->model.size()}, false});
    };
    if (is_sound(file_)) outcome_.check(file_->file->read<Bytes>(), file_->model, "the file");
    if (!is_sound(peer_)) return;
    Bytes found(peer_->model.size());
    others_->peer.download(found, peer_->buffer).wait();
    outcome_.check(found, peer_->model, "the peer's buffer");
  }

  void disturb() {
    if (dice_.one_in(4)) engine_.trim();
    if (trial_.cancels) graph_.cancel_recent();
  }

  // Any step may be either engine's, whichever made its memory and the events that it waits for.
  const Engine& any_engine() {
    return others_ != nullptr && dice_.one_in(2) ? others_->partner : engine_;
  }

  using Self = RandomCopies;
  static constexpr std::array kMoves{
      &Self::plain_copy,   &Self::plain_copy,      &Self::plain_copy,   &Self::plain_copy,
      &Self::pitched_copy, &Self::pitched_copy,    &Self::pitched_copy, &Self::stream,
      &Self::own_command,  &Self::touch_from_host, &Self::observe_part, &Self::disturb,
      &Self::batch,        &Self::file_copy,       &Self::peer_copy,    &Self::fill,
      &Self::launch};

  const Engine& engine_;
  const OtherEngines* others_;
  const Mixer& mixer_;
  const Trial& trial_;
  Outcome& outcome_;
  Dice dice_;
  std::deque<Arena> arenas_;
  std::optional<Arena> file_;
  std::optional<Arena> peer_;
  std::deque<Bytes> first_contents_;
  WorkGraph graph_{engine_, dice_, outcome_};
};

}  // namespace

Outcome run_random_copies(const Engine& engine, const Mixer& mixer, const Trial& trial) {
  Outcome outcome;
  RandomCopies(engine, nullptr, mixer, trial, outcome).run();
  return outcome;
}

Outcome run_random_copies_on_three_engines(const Engine& engine, const Mixer& mixer,
                                           const Trial& trial) {
  const OtherEngines others{Engine::attach(engine.context(), engine.device()), Engine::open()};
  Outcome outcome;
  RandomCopies(engine, &others, mixer, trial, outcome).run();
  return outcome;
}

}  // namespace clferry::hostile
