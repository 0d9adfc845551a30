#include "memory/host_claim.hpp"

#include <map>
#include <mutex>

namespace clferry::detail {

HostClaim try_claim(std::span<const std::byte> bytes) {
  struct Claims {
    std::mutex mutex;
    std::map<const std::byte*, const std::byte*> begin_by_end;
  };
  // Never destroyed: static objects may hold claims.
  static auto* const claims = new Claims;

  const std::byte* const end = bytes.data() + bytes.size();
  {
    const std::lock_guard lock(claims->mutex);
    const auto next = claims->begin_by_end.upper_bound(bytes.data());
    if (next != claims->begin_by_end.end() && std::less{}(next->second, end)) return nullptr;
    claims->begin_by_end.emplace(end, bytes.data());
  }
  return {end, [](const std::byte* key) {
            const std::lock_guard lock(claims->mutex);
            claims->begin_by_end.erase(key);
          }};
}

}  // namespace clferry::detail
