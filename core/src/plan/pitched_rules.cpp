#include "plan/pitched_rules.hpp"

namespace clferry::detail {
namespace {

bool spans_meet(const Endpoint& a, const Endpoint& b, const Extent& extent) {
  return a.offset < b.offset + footprint(extent, b.pitches).bytes &&
         b.offset < a.offset + footprint(extent, a.pitches).bytes;
}

bool needs_scratch_on_device(const CopyShape& copy, bool many_rows) {
  const auto& [destination, source, extent] = copy;
  if (destination.is_image() && source.is_image()) return false;
  // Drivers have refused rows that interleave in one buffer as if they overlapped.
  if (destination.memory == source.memory && spans_meet(destination, source, extent)) return true;
  // Drivers count the buffer's offset in pixels too, and round it down.
  const auto is_between_pixels = [unit = copy.pixel_unit()](const Endpoint& end) {
    return !end.is_image() && (end.offset % unit != 0 || !is_multiple(end.pitches.row, unit) ||
                               !is_multiple(end.pitches.slice, unit));
  };
  return is_between_pixels(destination) || is_between_pixels(source) ||
         (many_rows && extent.rows > 1 && copy.command_dimensions() == 1);
}

}  // namespace

bool needs_repacking(const CopyShape& copy, std::size_t pitch_multiple) {
  if (copy.destination.is_host() == copy.source.is_host() || copy.is_one_row()) return false;
  const Endpoint& host = copy.host();
  const Endpoint& device = copy.device();
  if (rect_dimensions(host.pitches) == 1 || !is_multiple(host.pitches.row, pitch_multiple)) {
    return !is_packed(copy.extent, host.pitches);
  }
  if (device.is_image()) return !is_multiple(host.pitches.row, device.pixel_bytes);
  return !is_multiple(device.pitches.row, pitch_multiple) && !is_packed(copy.extent, host.pitches);
}

bool needs_scratch(const CopyShape& copy, bool staged, std::size_t pitch_multiple) {
  // Below this, a command for each row costs less than a second copy.
  constexpr std::size_t kFewestRows = 8;
  const bool many_rows = copy.extent.rows * copy.extent.slices >= kFewestRows;
  if (copy.direction() == Direction::on_host) return false;
  if (copy.direction() == Direction::on_device) return needs_scratch_on_device(copy, many_rows);
  const Endpoint& device = copy.device();
  if (!many_rows || device.is_image() || is_packed(copy.extent, device.pitches)) return false;
  return !is_multiple(device.pitches.row, pitch_multiple) ||
         !is_multiple(staged ? packed(copy.extent).row : copy.host().pitches.row, pitch_multiple);
}

bool lacks_last_pitch(const CopyShape& copy) {
  const auto lacks = [&extent = copy.extent](const Endpoint& end) {
    if (end.is_host() || end.is_image()) return false;
    const std::size_t whole_pitches =
        extent.slices > 1 ? static_cast<std::size_t>(end.pitches.slice) * extent.slices
                          : static_cast<std::size_t>(end.pitches.row) * extent.rows;
    return whole_pitches > end.buffer_bytes - end.offset;
  };
  return !copy.is_one_row() && (lacks(copy.destination) || lacks(copy.source));
}

}  // namespace clferry::detail
