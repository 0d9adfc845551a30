#include "ledger.hpp"

#include <clferry/size.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace clferry::accelerator {

Ledger* Ledger::map(const char* path) {
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  struct stat status = {};
  void* memory = fstat(file, &status) == 0 && status.st_size == sizeof(Ledger)
                     ? mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Ledger*>(memory);
}

void Ledger::count(Verdict verdict, Direction direction, std::size_t bytes) {
  Tally& tally = tallies_[static_cast<std::size_t>(verdict)][static_cast<std::size_t>(direction)];
  tally.copies.fetch_add(1, std::memory_order_relaxed);
  tally.bytes.fetch_add(bytes, std::memory_order_relaxed);
}

std::uint64_t Ledger::copies(Verdict verdict) const {
  const auto& [writes, reads] = tallies_[static_cast<std::size_t>(verdict)];
  return writes.copies + reads.copies;
}

std::string Ledger::summary() const {
  constexpr std::array<const char*, kVerdicts> kTitles = {
      "taken over",
      "passed on: too small to gain",
      "passed on: pinned or mapped memory",
      "passed on: device shares host memory",
      "passed on: device is kept to one queue",
      "passed on: not provably safe",
      "passed on: queue busy",
      "passed on: the engine did not start",
  };
  constexpr std::string_view kRow = "{:<40}{:>8}{:>12}{:>8}{:>12}\n";
  std::string text = fmt::format(kRow, "clferry accelerator", "writes", "bytes", "reads", "bytes");
  for (std::size_t verdict = 0; verdict < kVerdicts; ++verdict) {
    const auto& [writes, reads] = tallies_[verdict];
    if (verdict != 0 && copies(static_cast<Verdict>(verdict)) == 0) continue;
    text += fmt::format(kRow, kTitles[verdict], writes.copies.load(), format_size(writes.bytes),
                        reads.copies.load(), format_size(reads.bytes));
  }
  return text;
}

Ledger& ledger() {
  static Ledger own;
  static Ledger* const shared = Ledger::map(std::getenv(Ledger::kVariable));
  return shared != nullptr ? *shared : own;
}

}  // namespace clferry::accelerator
