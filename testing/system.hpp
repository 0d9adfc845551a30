#pragma once

// What tests ask of the operating system. Each system has a file that implements it.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace clferry::test {

/// Values are in UTF-8. To set nothing is to remove the variable.
[[nodiscard]] std::optional<std::string> get_variable(const char* name);
void set_variable(const char* name, const std::optional<std::string>& value);

/// Sets an environment variable for a scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value)
      : name_(name), old_(get_variable(name)) {
    set_variable(name, value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable() { set_variable(name_, old_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

/// Whole pages of zeros that have no memory behind them yet, or null.
[[nodiscard]] std::shared_ptr<void> untouched_pages(std::size_t bytes);

/// Returns whether it could change the rights to these whole pages.
[[nodiscard]] bool set_writable(void* pages, std::size_t bytes, bool is_writable);

[[nodiscard]] int process_id();

}  // namespace clferry::test
