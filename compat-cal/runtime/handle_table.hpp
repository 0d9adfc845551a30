#pragma once

#include "entry_point.hpp"

#include <memory>
#include <unordered_map>
#include <utility>

namespace clferry::cal {

/// All kinds of handle come from one sequence, which outlasts calShutdown, so a stale handle or one
/// of the wrong kind finds nothing. Call it under the runtime's lock.
inline CALuint next_handle() {
  // Small numbers are left out, so that an ordinal passed as a handle is caught.
  constexpr CALuint kFirstHandle = 0x10000;
  static CALuint next = kFirstHandle;
  if (next < kFirstHandle) next = kFirstHandle;
  return next++;
}

/// The live objects of one kind.
template <class Object>
class HandleTable {
 public:
  using Objects = std::unordered_map<CALuint, std::shared_ptr<Object>>;

  /// A bad handle "is not `what`".
  explicit HandleTable(const char* what) : what_(what) {}

  /// The handle that `add` should be given next.
  [[nodiscard]] CALuint unused_handle() const {
    CALuint handle = next_handle();
    while (objects_.contains(handle)) handle = next_handle();
    return handle;
  }

  CALuint add(CALuint handle, std::shared_ptr<Object> object) {
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  CALuint add(std::shared_ptr<Object> object) { return add(unused_handle(), std::move(object)); }

  /// Null for a bad handle.
  [[nodiscard]] Object* find(CALuint handle) const {
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second.get() : nullptr;
  }

  /// Throws a `Refusal` with `code` for a bad handle.
  const std::shared_ptr<Object>& at(CALuint handle, CALresult code = CAL_RESULT_BAD_HANDLE) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) refuse(code, "{} is not {}", handle, what_);
    return found->second;
  }

  std::shared_ptr<Object> remove(CALuint handle) {
    std::shared_ptr<Object> object = at(handle);
    objects_.erase(handle);
    return object;
  }

  [[nodiscard]] const Objects& all() const { return objects_; }

 private:
  const char* what_;
  Objects objects_;
};

}  // namespace clferry::cal
