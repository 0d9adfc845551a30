#include "address_index.hpp"

#include <algorithm>
#include <bit>

namespace clferry::cal {
namespace {

std::uintptr_t start_of(const Resource& resource) {
  return reinterpret_cast<std::uintptr_t>(resource.host().data());
}

}  // namespace

void AddressIndex::add(Resource& resource) {
  const std::uintptr_t start = start_of(resource), end = start + resource.host().size();
  for (const auto& [max_bytes, by_start] : by_size_) {
    for (auto other = by_start.lower_bound(start - std::min(start, max_bytes));
         other != by_start.end() && other->first < end; ++other) {
      if (!other->second->overlaps(resource)) continue;
      other->second->add_alias(resource);
      resource.add_alias(*other->second);
    }
  }
  by_size_[std::bit_ceil(resource.host().size())].emplace(start, &resource);
}

void AddressIndex::remove(const Resource& resource) {
  ByStart& by_start = by_size_[std::bit_ceil(resource.host().size())];
  const auto [first, last] = by_start.equal_range(start_of(resource));
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second == &resource; });
  if (found != last) by_start.erase(found);
}

}  // namespace clferry::cal
