#include "memory/ownership.hpp"

#include <mutex>
#include <unordered_map>

namespace clferry::detail {
namespace {

struct SharedObjects {
  std::mutex mutex;
  std::unordered_map<cl_mem, std::weak_ptr<Ownership>> owners;
  /// Spares the lock in programs that share nothing.
  std::atomic<bool> is_empty = true;
};

// Never destroyed: static handles may outlive it.
SharedObjects& shared_objects() {
  static auto* const instance = new SharedObjects;
  return *instance;
}

}  // namespace

std::shared_ptr<Ownership> Ownership::create(std::vector<cl::Memory> objects) {
  std::shared_ptr<Ownership> ownership(new Ownership(std::move(objects)));
  SharedObjects& all = shared_objects();
  const std::lock_guard lock(all.mutex);
  for (const cl::Memory& object : ownership->objects_) all.owners[object()] = ownership;
  all.is_empty = all.owners.empty();
  return ownership;
}

Ownership::~Ownership() {
  SharedObjects& all = shared_objects();
  const std::lock_guard lock(all.mutex);
  for (const cl::Memory& object : objects_) all.owners.erase(object());
  all.is_empty = all.owners.empty();
}

std::shared_ptr<Ownership> Ownership::of(cl_mem object) {
  SharedObjects& all = shared_objects();
  if (all.is_empty) return nullptr;
  const std::lock_guard lock(all.mutex);
  const auto found = all.owners.find(object);
  return found != all.owners.end() ? found->second.lock() : nullptr;
}

void Ownership::require_requested(std::string_view call) const {
  if (!requested_ && !held_)
    reject("{}: the memory is shared with a graphics API and is not acquired; acquire it", call);
}

std::shared_ptr<const void> Ownership::use(std::shared_ptr<Ownership> ownership,
                                           std::string_view call) {
  // Counted first, so that a release that starts meanwhile either is seen here or sees this user.
  Ownership* const address = ownership.get();
  ++address->users_;
  std::shared_ptr<const void> user(
      address, [ownership = std::move(ownership)](const void*) { --ownership->users_; });
  if (!address->held_) {
    reject(
        "{}: the memory is shared with a graphics API and is not acquired; the work must wait for "
        "the acquire's Event, and the release for the work's",
        call);
  }
  return user;
}

}  // namespace clferry::detail
