#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace clferry::cal {

/// A limit on the sum of some kind of memory. Thread-safe.
class Budget {
 public:
  /// `remedy` ends the message of a refusal.
  Budget(std::string kind, std::uint64_t limit_bytes, std::string remedy)
      : kind_(std::move(kind)), limit_bytes_(limit_bytes), remedy_(std::move(remedy)) {}

  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] std::uint64_t free_bytes() const { return limit_bytes_ - used_bytes_; }

 private:
  friend class Reservation;
  std::string kind_;
  std::uint64_t limit_bytes_;
  std::string remedy_;
  std::atomic<std::uint64_t> used_bytes_ = 0;
};

/// A part of a budget, given back when this is dropped.
class Reservation {
 public:
  /// Throws a `Refusal` if the sum would pass the limit; reaching it is fine.
  Reservation(std::shared_ptr<Budget> budget, std::uint64_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { budget_->used_bytes_ -= bytes_; }

 private:
  std::shared_ptr<Budget> budget_;
  std::uint64_t bytes_;
};

}  // namespace clferry::cal
