#pragma once

#include "resource.hpp"

#include <cstdint>
#include <map>

namespace clferry::cal {

/// The resources that have host memory, by address. calResCreate can be given any address, so two
/// resources may share memory, and must then keep their order as one does.
class AddressIndex {
 public:
  /// Also makes `resource` and those that it overlaps aliases of each other.
  void add(Resource& resource);
  /// Does nothing for a resource that was not added.
  void remove(const Resource& resource);

 private:
  using ByStart = std::multimap<std::uintptr_t, Resource*>;

  /// By size, rounded up to a power of two. That bounds how far before an address a resource can
  /// start and still reach it, so one large resource does not slow the search among small ones.
  std::map<std::uintptr_t, ByStart> by_size_;
};

}  // namespace clferry::cal
