#include "copy/planned_copy.hpp"

#include <clferry/size.hpp>

namespace clferry::detail {

std::array<Storage::Claim, 2> PlannedCopy::claim_buffers() const {
  std::array<Storage::Claim, 2> claims;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (storage[i])
      claims[i] = Storage::claim(storage[i], Storage::Use::copy, "when its turn came");
  }
  return claims;
}

Activity::Kind activity_kind(Direction direction) {
  if (direction == Direction::upload) return Activity::Kind::upload;
  if (direction == Direction::download) return Activity::Kind::download;
  return direction == Direction::on_device ? Activity::Kind::device_copy
                                           : Activity::Kind::host_copy;
}

QueueRole queue_for(const CopyShape& copy) {
  const bool is_small = copy.bytes() <= tuning::kSmallCopyBytes;
  if (copy.direction() == Direction::upload)
    return is_small ? QueueRole::small_upload : QueueRole::upload;
  if (is_small) return QueueRole::small;
  return copy.direction() == Direction::download ? QueueRole::download : QueueRole::device;
}

std::string describe_copy(Direction direction, std::size_t bytes) {
  return fmt::format("the {} of {}", to_string(activity_kind(direction)), format_size(bytes));
}

}  // namespace clferry::detail
