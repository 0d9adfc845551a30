#include "arena.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace clferry::hostile {
namespace {

constexpr std::size_t kWidestImagePixels = 2048;
constexpr std::size_t kMostRows = 4096;

std::size_t image_row_bytes(const Arena& arena) {
  return arena.image.shape().width_pixels * Arena::kPixelBytes;
}

// Half of the time none, so that contiguous boxes and boxes at an edge are common.
std::size_t random_gap(Dice& dice, std::size_t most) {
  return most == 0 || dice.one_in(2) ? 0 : dice.size_up_to(most);
}

Place random_place_in_image(Dice& dice, Arena& arena, const Extent& extent) {
  const ImageShape shape = arena.image.shape();
  const std::size_t x = dice.below(shape.width_pixels - extent.row_bytes / Arena::kPixelBytes + 1);
  const std::size_t y = dice.below(shape.height_pixels - extent.rows + 1);
  const std::size_t pitch = image_row_bytes(arena);
  return {&arena, y * pitch + x * Arena::kPixelBytes, static_cast<std::ptrdiff_t>(pitch)};
}

}  // namespace

Arena::Arena(const Engine& engine, Dice& dice, Kind wanted, std::size_t largest_bytes)
    : kind(wanted) {
  const std::size_t bytes = dice.between(largest_bytes / 4, largest_bytes);
  if (kind == Kind::host) {
    const auto range = host.emplace(engine, dice, bytes).bytes();
    model.assign(range.begin(), range.end());
  } else if (kind == Kind::buffer) {
    static constexpr std::array kPlacements{Placement::device, Placement::device, Placement::host,
                                            Placement::device_mappable};
    buffer = engine.allocate(bytes, dice.among(kPlacements));
    model = dice.bytes(bytes);
  } else if (kind == Kind::file) {
    model = dice.bytes(bytes);
    file.emplace(model);
  } else {
    const std::size_t pixels = bytes / kPixelBytes;
    const std::size_t width = dice.size_up_to(std::min(pixels, kWidestImagePixels));
    const std::size_t height = std::min(pixels / width, kMostRows);
    image = engine.allocate_image({{CL_RGBA, CL_UNSIGNED_INT8}, width, height});
    model = dice.bytes(width * height * kPixelBytes);
  }
}

std::pair<Place, Extent> Place::all_of(Arena& arena) {
  const std::size_t size = arena.model.size();
  const std::size_t row_bytes = arena.kind == Arena::Kind::image ? image_row_bytes(arena) : size;
  return {{&arena, 0, static_cast<std::ptrdiff_t>(row_bytes)}, {row_bytes, size / row_bytes}};
}

Extent Place::random_extent(Dice& dice, const Arena& first, const Arena& second, bool plain) {
  const std::size_t bytes = dice.size_up_to(std::min(first.model.size(), second.model.size()));
  if (plain) return {bytes};
  if (first.kind == Arena::Kind::image || second.kind == Arena::Kind::image) {
    const ImageShape shape = (first.kind == Arena::Kind::image ? first : second).image.shape();
    const std::size_t pixels = std::max<std::size_t>(bytes / Arena::kPixelBytes, 1);
    const std::size_t width = dice.size_up_to(std::min(pixels, shape.width_pixels));
    return {width * Arena::kPixelBytes, std::min(pixels / width, shape.height_pixels)};
  }
  const std::size_t slices = dice.one_in(4) ? dice.size_up_to(std::min<std::size_t>(bytes, 5)) : 1;
  const std::size_t rows = dice.size_up_to(std::min(bytes / slices, kMostRows));
  return {bytes / slices / rows, rows, slices};
}

Place Place::random(Dice& dice, Arena& arena, const Extent& extent) {
  if (arena.kind == Arena::Kind::image) return random_place_in_image(dice, arena, extent);
  const std::size_t size = arena.model.size();
  const std::size_t row_room = size / extent.slices / extent.rows;
  const std::size_t row_pitch = extent.row_bytes + random_gap(dice, row_room - extent.row_bytes);
  const std::size_t slice_bytes = row_pitch * extent.rows;
  const std::size_t slice_pitch =
      slice_bytes + random_gap(dice, size / extent.slices - slice_bytes);
  Place place{&arena, 0, static_cast<std::ptrdiff_t>(row_pitch),
              static_cast<std::ptrdiff_t>(slice_pitch)};
  const std::size_t slack = size - place.bounds(extent).second;
  place.offset = dice.one_in(2) ? random_gap(dice, slack) : slack - random_gap(dice, slack);
  if (arena.kind == Arena::Kind::host && dice.one_in(4)) {
    place.offset = place.offset_of(extent.rows - 1, 0);
    place.row_pitch_bytes = -place.row_pitch_bytes;
  }
  return place;
}

std::size_t Place::offset_of(std::size_t row, std::size_t slice) const {
  return offset + row * row_pitch_bytes + slice * slice_pitch_bytes;
}

std::pair<std::size_t, std::size_t> Place::bounds(const Extent& extent) const {
  const std::size_t lowest_row = row_pitch_bytes < 0 ? extent.rows - 1 : 0;
  return {offset_of(lowest_row, 0),
          offset_of(extent.rows - 1 - lowest_row, extent.slices - 1) + extent.row_bytes};
}

Bytes Place::read_model(const Extent& extent) const {
  Bytes packed(extent.row_bytes * extent.rows * extent.slices);
  for (std::size_t n = 0; n < extent.rows * extent.slices; ++n) {
    std::memcpy(&packed[n * extent.row_bytes],
                &arena->model[offset_of(n % extent.rows, n / extent.rows)], extent.row_bytes);
  }
  return packed;
}

void Place::write_model(const Extent& extent, std::span<const std::byte> packed) const {
  for (std::size_t n = 0; n < extent.rows * extent.slices; ++n) {
    std::memcpy(&arena->model[offset_of(n % extent.rows, n / extent.rows)],
                &packed[n * extent.row_bytes], extent.row_bytes);
  }
}

std::span<std::byte> Place::host_range(std::size_t bytes) const {
  return arena->host->bytes().subspan(offset, bytes);
}

HostSurface Place::host_surface() const {
  return {host_range(0).data(), row_pitch_bytes, slice_pitch_bytes};
}

DeviceSurface Place::device_surface() const {
  const auto row_pitch = static_cast<std::size_t>(row_pitch_bytes);
  if (arena->kind == Arena::Kind::image) {
    return ImageSurface{arena->image, offset % row_pitch / Arena::kPixelBytes, offset / row_pitch};
  }
  return BufferSurface{arena->buffer.slice(offset, arena->model.size() - offset), row_pitch,
                       static_cast<std::size_t>(slice_pitch_bytes)};
}

}  // namespace clferry::hostile
