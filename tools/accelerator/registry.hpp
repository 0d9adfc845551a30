#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>
#include <utility>

namespace clferry::accelerator {

/// Handles with the program's count of references, and what is kept while that is not zero.
/// Counting is exact where a destructor callback is not: that may come after the handle is reused.
template <class Handle, class Value>
class Registry {
 public:
  void add(Handle handle, std::shared_ptr<Value> value) {
    const std::unique_lock lock(mutex_);
    entries_[handle] = {std::move(value), 1};
  }

  [[nodiscard]] std::shared_ptr<Value> find(Handle handle) const {
    const std::shared_lock lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second.value : nullptr;
  }

  template <class Predicate>
  [[nodiscard]] bool any_of(const Predicate& holds) const {
    const std::shared_lock lock(mutex_);
    return std::any_of(entries_.begin(), entries_.end(),
                       [&](const auto& entry) { return holds(*entry.second.value); });
  }

  /// Whatever its count.
  void remove(Handle handle) {
    const std::unique_lock lock(mutex_);
    entries_.erase(handle);
  }

  void retain(Handle handle) {
    const std::unique_lock lock(mutex_);
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      ++found->second.references;
    }
  }

  void release(Handle handle) {
    std::shared_ptr<Value> last;  // Ends after the lock does.
    const std::unique_lock lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.references != 0) return;
    last = std::move(found->second.value);
    entries_.erase(found);
  }

  static Registry& instance() {
    static Registry& registry = *new Registry;
    return registry;
  }

 private:
  struct Entry {
    std::shared_ptr<Value> value;
    unsigned references = 0;
  };

  mutable std::shared_mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace clferry::accelerator
