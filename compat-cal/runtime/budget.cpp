#include "budget.hpp"

#include "entry_point.hpp"

#include <clferry/size.hpp>

namespace clferry::cal {

Reservation::Reservation(std::shared_ptr<Budget> budget, std::uint64_t bytes)
    : budget_(std::move(budget)), bytes_(bytes) {
  const std::uint64_t limit = budget_->limit_bytes_;
  std::uint64_t used = budget_->used_bytes_;
  do {
    if (bytes > limit - used) {
      refuse(CAL_RESULT_ERROR,
             "{} bytes ({}) are too many: all {} together is limited to {} bytes ({}), and {} are "
             "in use; {}",
             bytes, format_size(bytes), budget_->kind_, limit, format_size(limit), used,
             budget_->remedy_);
    }
  } while (!budget_->used_bytes_.compare_exchange_weak(used, used + bytes));
}

}  // namespace clferry::cal
