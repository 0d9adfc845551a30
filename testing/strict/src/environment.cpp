#include "environment.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "driver.hpp"
#include "models.hpp"

namespace clferry::strict {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

[[noreturn]] void reject_variable(const char* name, const std::string& expected) {
  print(std::string(name) + " is '" + std::string(variable(name)) + "'; it must be " + expected);
  std::_Exit(kExitStatus);
}

std::uint64_t number_or(const char* name, std::uint64_t fallback) {
  const std::string_view text = variable(name);
  if (text.empty()) return fallback;
  std::uint64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) {
    reject_variable(name, "a whole number");
  }
  return number;
}

DeviceModel model_or(const char* name, DeviceModel fallback) {
  if (variable(name).empty()) return fallback;
  std::string known;
  for (const ModelTraits& candidate : kModels) {
    if (candidate.model_name == variable(name)) return candidate.model;
    known += ' ';
    known += candidate.model_name;
  }
  reject_variable(name, "one of" + known);
}

}  // namespace

Settings settings_from_environment() {
  Settings read;
  read.model = model_or("CLFERRY_STRICT_MODEL", read.model);
  read.seed = number_or("CLFERRY_STRICT_SEED", read.seed);
  read.delay = std::chrono::microseconds(number_or("CLFERRY_STRICT_DELAY_US", read.delay.count()));
  read.device_bytes = number_or("CLFERRY_STRICT_DEVICE_BYTES", read.device_bytes);
  read.pinned_bytes = number_or("CLFERRY_STRICT_PINNED_BYTES", read.pinned_bytes);
  read.allow_leaks = number_or("CLFERRY_STRICT_ALLOW_LEAKS", 0) != 0;
  return read;
}

Fault fault_from_environment() {
  return {.call = number_or("CLFERRY_STRICT_FAIL_CALL", 0),
          .command = number_or("CLFERRY_STRICT_FAIL_COMMAND", 0),
          .drop_from = number_or("CLFERRY_STRICT_DROP_FROM", 0),
          .only = std::string(variable("CLFERRY_STRICT_ONLY"))};
}

}  // namespace clferry::strict
