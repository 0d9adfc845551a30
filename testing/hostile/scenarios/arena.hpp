#pragma once

#include <optional>

#include "host_memory.hpp"
#include "temporary_file.hpp"

namespace clferry::hostile {

/// One piece of memory, or a file, that a random graph works on, and what it should hold.
struct Arena {
  enum class Kind { host, buffer, image, file };
  static constexpr std::size_t kPixelBytes = 4;

  /// The bytes of a buffer or an image are still to be uploaded from `model`.
  Arena(const Engine& engine, Dice& dice, Kind wanted, std::size_t largest_bytes);

  Kind kind;
  Bytes model;
  std::optional<HostMemory> host;
  Buffer buffer;
  Image image;
  std::optional<test::TemporaryFile> file;
};

/// Where a box lies in an arena.
struct Place {
  /// The whole arena, and its extent.
  static std::pair<Place, Extent> all_of(Arena& arena);
  /// An extent that fits both arenas; with one row if `plain`.
  static Extent random_extent(Dice& dice, const Arena& first, const Arena& second, bool plain);
  /// A place that holds `extent`, with any gaps, often at the very end, on the host at times
  /// bottom-up.
  static Place random(Dice& dice, Arena& arena, const Extent& extent);

  std::size_t offset_of(std::size_t row, std::size_t slice) const;
  /// The offsets of the lowest byte of the box and of the one past the highest.
  std::pair<std::size_t, std::size_t> bounds(const Extent& extent) const;
  /// The model's bytes in the box, packed.
  Bytes read_model(const Extent& extent) const;
  void write_model(const Extent& extent, std::span<const std::byte> packed) const;

  std::span<std::byte> host_range(std::size_t bytes) const;
  BufferView view(std::size_t bytes) const { return arena->buffer.slice(offset, bytes); }
  HostSurface host_surface() const;
  DeviceSurface device_surface() const;

  Arena* arena = nullptr;
  std::size_t offset = 0;
  std::ptrdiff_t row_pitch_bytes = 0;
  std::ptrdiff_t slice_pitch_bytes = 0;
};

}  // namespace clferry::hostile
