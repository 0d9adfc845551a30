#include "plan/endpoint.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

int own_dimensions(const Endpoint& end, const Endpoint& other, const Extent& extent) {
  if (end.is_image()) return 3;
  // Drivers count an image command's pitch in pixels.
  if (other.is_image() && !is_multiple(end.pitches.row, other.pixel_bytes)) return 1;
  if (end.is_host() || !other.is_image()) return rect_dimensions(end.pitches);
  // Commands between an image and a buffer have no pitches.
  if (is_packed(extent, end.pitches)) return 3;
  return is_packed({extent.row_bytes, extent.rows}, end.pitches) ? 2 : 1;
}

}  // namespace

Endpoint Endpoint::at(const Box& box) const {
  Endpoint part = *this;
  if (host != nullptr) {
    part.host += offset_of(box, pitches);
  } else if (is_image()) {
    part.origin_pixels = {origin_pixels[0] + box.x / pixel_bytes, origin_pixels[1] + box.y,
                          origin_pixels[2] + box.z};
  } else {
    part.offset += offset_of(box, pitches);
  }
  return part;
}

Endpoint Endpoint::last_row_first(const Extent& extent) const {
  Endpoint turned = at({0, extent.rows - 1, 0, extent});
  turned.pitches = {-pitches.row, -pitches.row * static_cast<std::ptrdiff_t>(extent.rows)};
  return turned;
}

Direction CopyShape::direction() const {
  if (source.is_host()) return destination.is_host() ? Direction::on_host : Direction::upload;
  return destination.is_host() ? Direction::download : Direction::on_device;
}

int CopyShape::command_dimensions() const {
  // Within one buffer, the rectangle command wants equal pitches.
  if (destination.memory == source.memory && !source.is_image() &&
      destination.pitches != source.pitches) {
    return destination.pitches.row == source.pitches.row
               ? std::min(2, rect_dimensions(source.pitches))
               : 1;
  }
  return std::min(own_dimensions(destination, source, extent),
                  own_dimensions(source, destination, extent));
}

std::size_t CopyShape::pixel_unit() const {
  return std::max({std::size_t{1}, destination.pixel_bytes, source.pixel_bytes});
}

CopyShape linear_copy(Direction direction, std::byte* host, cl_mem buffer, std::size_t offset,
                      std::size_t bytes) {
  const Extent extent{bytes};
  CopyShape shape{{.memory = buffer, .offset = offset, .pitches = packed(extent)},
                  {.host = host, .pitches = packed(extent)},
                  extent};
  if (direction == Direction::download) std::swap(shape.destination, shape.source);
  return shape;
}

}  // namespace clferry::detail
