#include "mirrors.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace clferry::cal {
namespace {

/// With this many snapshots in use, a launch waits for the oldest instead of making another.
constexpr std::size_t kMaxSnapshots = 64;

template <class Iterator>
Mirror* first_on(const Device& device, Iterator begin, Iterator end) {
  const auto found =
      std::find_if(begin, end, [&](const auto& mirror) { return mirror->device.get() == &device; });
  return found != end ? found->get() : nullptr;
}

bool holds(const Mirror& snapshot, std::span<const std::byte> contents) {
  return first_failed(snapshot.hazards.writes()) == nullptr &&
         snapshot.captured.size() == contents.size() &&
         std::memcmp(snapshot.captured.data(), contents.data(), contents.size()) == 0;
}

bool is_idle(const Mirror& snapshot) {
  std::vector<OperationPtr> operations;
  snapshot.hazards.collect_pending(operations);
  return std::ranges::none_of(operations, [](const OperationPtr& operation) {
    return operation->poll() == Operation::State::pending;
  });
}

}  // namespace

Mirror::Mirror(std::shared_ptr<Device> owner, std::size_t bytes)
    : device(std::move(owner)),
      buffer(device->engine().allocate(boost::alignment::align_up(bytes, sizeof(cl_uint4)))) {}

Mirror* Mirrors::find_working_copy(const Device& device) const {
  return first_on(device, working_copies_.begin(), working_copies_.end());
}

Mirrors::Snapshot Mirrors::find_snapshot(const Device& device,
                                         std::span<const std::byte> contents) const {
  Mirror* const newest = first_on(device, snapshots_.rbegin(), snapshots_.rend());
  if (newest == nullptr) return {};
  if (holds(*newest, contents)) return {newest, true};
  Mirror* const oldest = first_on(device, snapshots_.begin(), snapshots_.end());
  return {is_idle(*oldest) ? oldest : nullptr};
}

void Mirrors::fill_snapshot(Submission& submission, Mirror& mirror,
                            std::span<const std::byte> contents) {
  snapshots_.splice(snapshots_.end(), snapshots_,
                    std::ranges::find(snapshots_, &mirror, &std::shared_ptr<Mirror>::get));
  // The snapshot holds nothing if the upload throws.
  std::vector<std::byte> captured = std::exchange(mirror.captured, {});
  captured.assign(contents.begin(), contents.end());
  mirror.hazards.record(Access::overwrite,
                        submission.add(mirror.device->engine().upload(mirror.buffer, captured)));
  mirror.captured = std::move(captured);
}

std::vector<OperationPtr> Mirrors::backpressure(const Device& device) const {
  std::vector<OperationPtr> operations;
  const Mirror* const oldest = first_on(device, snapshots_.begin(), snapshots_.end());
  if (oldest != nullptr && snapshots_.size() >= kMaxSnapshots)
    oldest->hazards.collect_pending(operations);
  return operations;
}

void Mirrors::add(Mirror::Kind kind, std::shared_ptr<Mirror> mirror) {
  if (kind == Mirror::Kind::snapshot) {
    snapshots_.push_front(std::move(mirror));
  } else if (find_working_copy(*mirror->device) == nullptr) {  // Another thread may have added one.
    working_copies_.push_back(std::move(mirror));
  }
}

}  // namespace clferry::cal
