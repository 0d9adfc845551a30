#include "image_registry.hpp"

#include <map>
#include <mutex>

namespace clferry::cal::registry {
namespace {

struct Entry {
  Kind kind;
  std::shared_ptr<const Image> image;
};

struct Table {
  std::mutex mutex;
  std::map<std::uintptr_t, Entry> entries;
  std::uintptr_t last_number = 0xCA10000;
};

Table& table() {
  static Table& instance = *new Table;  // Never destroyed: static destructors free images too.
  return instance;
}

}  // namespace

std::uintptr_t add(Kind kind, Image image) {
  Entry entry{kind, std::make_shared<const Image>(std::move(image))};
  const std::lock_guard lock(table().mutex);
  table().last_number += 16;
  table().entries.emplace(table().last_number, std::move(entry));
  return table().last_number;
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
