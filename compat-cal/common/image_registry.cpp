#include "image_registry.hpp"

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

struct Table {
  Table() { detail::process::hold_across_fork(mutex); }

  /// The next address in a block of zeros. The blocks are never freed, so no handle is given twice,
  /// and they cost address space alone, because nothing writes to their pages.
  std::uintptr_t new_handle() {
    const std::size_t place = handle_count % kHandlesPerBlock;
    if (place == 0) {
      void* const block = std::calloc(kHandlesPerBlock * kHandleSpacingBytes + kReadableBytes, 1);
      if (block == nullptr) throw std::bad_alloc();
      blocks.push_back(block);
    }
    ++handle_count;
    return reinterpret_cast<std::uintptr_t>(blocks.back()) + place * kHandleSpacingBytes;
  }

  std::timed_mutex mutex;
  std::map<std::uintptr_t, Entry> entries;
  std::vector<void*> blocks;
  std::size_t handle_count = 0;
};

Table& table() {
  static Table& instance = *new Table;  // Never destroyed: static destructors free images too.
  return instance;
}

}  // namespace

std::uintptr_t add(Kind kind, Image image) {
  Entry entry{kind, std::make_shared<const Image>(std::move(image))};
  const std::lock_guard lock(table().mutex);
  return table().entries.emplace(table().new_handle(), std::move(entry)).first->first;
}

std::shared_ptr<const Image> find(Kind kind, std::uintptr_t number) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().entries.find(number);
  return found != table().entries.end() && found->second.kind == kind ? found->second.image
                                                                      : nullptr;
}

void remove(std::uintptr_t number) {
  const std::lock_guard lock(table().mutex);
  table().entries.erase(number);
}

}  // namespace clferry::cal::registry
