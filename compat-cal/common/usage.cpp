#include "usage.hpp"

#include "system.hpp"

#include <boost/container_hash/hash.hpp>

namespace clferry::cal {
namespace {

/// Never 0, which marks a free row.
std::uint64_t key_of(std::string_view label, bool ignores_digits) {
  std::size_t hash = 0;
  for (const char character : label) {
    if (!ignores_digits || character < '0' || character > '9') boost::hash_combine(hash, character);
  }
  return hash != 0 ? hash : 1;
}

/// Whether `row` has this key, after taking it if it was free.
bool claim(Usage::Row& row, std::uint64_t key, std::string_view label) {
  std::uint64_t found = row.key;
  if (found != 0 || !row.key.compare_exchange_strong(found, key)) return found == key;
  label.copy(row.label.data(), row.label.size() - 1);
  return true;
}

}  // namespace

Usage* Usage::of_process() noexcept {
  static Usage* const usage = map(setting(kVariable));
  return usage;
}

Usage* Usage::map(const std::string& name) noexcept {
  return name.empty() ? nullptr : static_cast<Usage*>(map_shared_memory(name, sizeof(Usage)));
}

void Usage::add(Table table, std::string_view label, const Amount& amount) noexcept {
  Rows& all = tables_[static_cast<std::size_t>(table)];
  const std::uint64_t key = key_of(label, table == Table::refusals);
  Row* row = all.data();
  while (row != &all.back() && !claim(*row, key, label)) ++row;
  if (row == &all.back()) claim(*row, key, "(others)");
  row->count += amount.count;
  row->bytes += amount.bytes;
  row->time_ns += static_cast<std::uint64_t>(amount.time.count());
}

}  // namespace clferry::cal
