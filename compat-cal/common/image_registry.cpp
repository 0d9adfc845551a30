#include "image_registry.hpp"

#include "system.hpp"

#include <clferry/detail/process.hpp>

#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace clferry::cal::registry {
namespace {

/// How many zero bytes a program finds behind a handle, at least. One that patches machine code
/// scans 220,000 of them.
constexpr std::size_t kReadableBytes = std::size_t{1} << 20;
constexpr std::size_t kHandleSpacingBytes = 16;
constexpr std::size_t kHandlesPerBlock = 65536;

struct Entry {
  Kind kind;
  std::shared_ptr<const Image> image;
};

/// The functions are virtual so that they run in the library which made the table. On Windows each
/// CAL library has a C++ runtime of its own, and one cannot use the other's mutex.
class Table {
 public:
  Table() { detail::process::hold_across_fork(mutex_); }
  virtual ~Table() = default;

  virtual std::uintptr_t add(Kind kind, Image&& image) {
    Entry entry{kind, std::make_shared<const Image>(std::move(image))};
    const std::lock_guard lock(mutex_);
    return entries_.emplace(new_handle(), std::move(entry)).first->first;
  }

  virtual std::shared_ptr<const Image> find(Kind kind, std::uintptr_t number) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(number);
    return found != entries_.end() && found->second.kind == kind ? found->second.image : nullptr;
  }

  virtual void remove(std::uintptr_t number) {
    const std::lock_guard lock(mutex_);
    entries_.erase(number);
  }

 private:
  /// The next address in a block of zeros. The blocks are never freed, so no handle is given twice,
  /// and they cost address space alone, because nothing writes to their pages.
  std::uintptr_t new_handle() {
    const std::size_t place = handle_count_ % kHandlesPerBlock;
    if (place == 0) {
      void* const block = std::calloc(kHandlesPerBlock * kHandleSpacingBytes + kReadableBytes, 1);
      if (block == nullptr) throw std::bad_alloc();
      blocks_.push_back(block);
    }
    ++handle_count_;
    return reinterpret_cast<std::uintptr_t>(blocks_.back()) + place * kHandleSpacingBytes;
  }

  std::timed_mutex mutex_;
  std::map<std::uintptr_t, Entry> entries_;
  std::vector<void*> blocks_;
  std::size_t handle_count_ = 0;
};

Table& table() {
  // Never destroyed: static destructors free images too.
  static auto& instance = *static_cast<Table*>(first_in_process(new Table));
  return instance;
}

}  // namespace

std::uintptr_t add(Kind kind, Image image) { return table().add(kind, std::move(image)); }

std::shared_ptr<const Image> find(Kind kind, std::uintptr_t number) {
  return table().find(kind, number);
}

void remove(std::uintptr_t number) { table().remove(number); }

}  // namespace clferry::cal::registry
