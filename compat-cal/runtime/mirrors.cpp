#include "mirrors.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace clferry::cal {
namespace {

/// With this many snapshots in use, a launch waits for the oldest instead of making another.
constexpr std::size_t kMaxSnapshots = 64;

bool holds(const Mirror& snapshot, std::span<const std::byte> contents) {
  const OperationPtr& upload = snapshot.hazards.last_write();
  return upload && upload->known_state() != Operation::State::failed &&
         snapshot.captured.size() == contents.size() &&
         std::memcmp(snapshot.captured.data(), contents.data(), contents.size()) == 0;
}

/// Whether nothing uses `snapshot` any more, after waiting for that if `must_wait`.
bool becomes_idle(const Mirror& snapshot, bool must_wait) {
  std::vector<OperationPtr> operations;
  snapshot.hazards.collect_pending(operations);
  return std::ranges::none_of(operations, [&](const OperationPtr& operation) {
    return (must_wait ? operation->wait() : operation->poll()) == Operation::State::pending;
  });
}

}  // namespace

Mirror::Mirror(std::shared_ptr<Device> owner, std::size_t bytes)
    : device(std::move(owner)),
      buffer(device->engine().allocate(boost::alignment::align_up(bytes, sizeof(cl_uint4)))) {}

Mirror& Mirrors::working_copy(const std::shared_ptr<Device>& device, std::size_t bytes) {
  const auto found = std::ranges::find(working_copies_, device, &Mirror::device);
  return found != working_copies_.end() ? *found : working_copies_.emplace_back(device, bytes);
}

Mirror& Mirrors::snapshot(const std::shared_ptr<Device>& device,
                          std::span<const std::byte> contents, Submission& submission) {
  const auto on_device = [&](const Mirror& mirror) { return mirror.device == device; };
  const auto newest = std::find_if(snapshots_.rbegin(), snapshots_.rend(), on_device);
  if (newest != snapshots_.rend() && holds(*newest, contents)) return *newest;

  const auto oldest = std::ranges::find_if(snapshots_, on_device);
  if (oldest != snapshots_.end() && becomes_idle(*oldest, snapshots_.size() >= kMaxSnapshots)) {
    snapshots_.splice(snapshots_.end(), snapshots_, oldest);
  } else {
    snapshots_.emplace_back(device, contents.size());
  }

  Mirror& mirror = snapshots_.back();
  mirror.hazards.restore_last_write(nullptr);  // It holds nothing if the upload throws.
  mirror.captured.assign(contents.begin(), contents.end());
  mirror.hazards.record(Access::overwrite,
                        submission.add(device->engine().upload(mirror.buffer, mirror.captured)));
  return mirror;
}

}  // namespace clferry::cal
