#pragma once

#include <clferry/clferry.hpp>

#include "scenario.hpp"

namespace clferry::hostile {

/// Random bytes in a random kind of host memory: ordinary at any alignment, from the pinned pool,
/// or pinned in place. Guard bytes lie on either side.
class HostMemory {
 public:
  HostMemory(const Engine& engine, Dice& dice, std::size_t bytes);

  std::span<std::byte> bytes() const { return whole_.subspan(before_.size(), size_); }
  void check_guards(Outcome& outcome) const;

 private:
  std::vector<std::byte, AlignedAllocator<std::byte>> ordinary_;
  PinnedMemory pinned_;
  std::span<std::byte> whole_;
  std::size_t size_;
  Bytes before_;
  Bytes after_;
};

}  // namespace clferry::hostile
