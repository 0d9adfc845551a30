#include "host_memory.hpp"

#include <array>

namespace clferry::hostile {

HostMemory::HostMemory(const Engine& engine, Dice& dice, std::size_t bytes) : size_(bytes) {
  // 16 is where a large std::vector starts in its page.
  static constexpr std::array<std::size_t, 7> kOffsets{0, 0, 16, 16, 1, 64, 4095};
  constexpr std::size_t kGuardBytes = 64;
  const std::size_t offset = dice.among(kOffsets);
  const std::size_t total = offset + bytes + kGuardBytes;
  if (dice.one_in(4)) {
    pinned_ = engine.allocate_pinned(total);
    whole_ = pinned_.bytes().first(total);
  } else {
    ordinary_.resize(total);
    whole_ = ordinary_;
  }
  dice.fill(whole_);
  before_.assign(whole_.begin(), whole_.begin() + offset);
  after_.assign(whole_.end() - kGuardBytes, whole_.end());
  if (!ordinary_.empty() && dice.one_in(4)) pinned_ = engine.pin(this->bytes());
}

void HostMemory::check_guards(Outcome& outcome) const {
  outcome.check(whole_.first(before_.size()), before_, "the memory before a host range");
  outcome.check(whole_.last(after_.size()), after_, "the memory after a host range");
}

}  // namespace clferry::hostile
