#include "memory/storage.hpp"

namespace clferry::detail {
namespace {

[[noreturn]] void reject_mapped(std::string_view call) {
  reject("{}: the buffer is mapped; drop its Mapping first", call);
}

}  // namespace

void Storage::require_unmapped(std::string_view call) const {
  if (is_mapped()) reject_mapped(call);
  if (ownership_) ownership_->require_requested(call);
}

Storage::Claim Storage::claim(std::shared_ptr<Storage> storage, Use use, std::string_view call) {
  const std::int64_t weight = use == Use::copy ? 1 : use == Use::read_mapping ? -1 : kWriteMapped;
  Claim user = storage->ownership_ ? Ownership::use(storage->ownership_, call) : nullptr;
  std::int64_t uses = storage->uses_;
  do {
    if (uses > 0 && use != Use::copy) {
      reject("{}: a copy is using the buffer; wait for its Event first", call);
    }
    if (uses == kWriteMapped || (uses < 0 && use != Use::read_mapping)) reject_mapped(call);
  } while (!storage->uses_.compare_exchange_weak(uses, uses + weight));
  const Storage* const address = storage.get();
  return {address, [storage = std::move(storage), user = std::move(user), weight](const void*) {
            storage->uses_ -= weight;
          }};
}

}  // namespace clferry::detail
