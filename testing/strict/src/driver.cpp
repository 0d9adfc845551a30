#include "driver.hpp"

#include <cstdio>

#include "environment.hpp"

namespace clferry::strict {
namespace {

// A broken loop must not flood the log or the memory.
constexpr std::size_t kMostViolations = 50;

thread_local std::uint64_t own_calls = 0;

bool counts_down_to_zero(std::uint64_t& remaining) { return remaining != 0 && --remaining == 0; }

}  // namespace

Driver::Driver()
    : settings(settings_from_environment()),
      fault(fault_from_environment()),
      random_state(settings.seed) {}

void Driver::report(Rule rule, const std::string& message) {
  if (violations.size() == kMostViolations) return;
  violations.push_back({rule, message});
  print(message);
}

void Driver::count_call() {
  ++counters.calls;
  ++own_calls;
  if (fault.thread != std::thread::id() && fault.thread != std::this_thread::get_id()) return;
  if (std::string_view(current_call).starts_with(fault.only) && counts_down_to_zero(fault.call)) {
    injected = current_call;
    throw Refusal{CL_OUT_OF_RESOURCES};
  }
}

bool Driver::count_command(std::string_view call) {
  ++counters.commands;
  if (!call.starts_with(fault.only) || !counts_down_to_zero(fault.command)) return false;
  injected = "the command of " + std::string(call);
  return true;
}

bool Driver::count_transfer(std::string_view call) {
  if (!call.starts_with(fault.only) || !counts_down_to_zero(fault.drop_from)) return false;
  fault.drop_from = 1;
  injected = "the transfer of " + std::string(call);
  return true;
}

// SplitMix64, so that a seed means the same with every standard library.
std::uint64_t Driver::random_below(std::uint64_t bound) {
  std::uint64_t mixed = random_state += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
  return (mixed ^ (mixed >> 31)) % bound;
}

Clock::time_point Driver::late() {
  const auto longest_us = settings.delay.count() * (random_below(32) == 0 ? 10 : 1);
  return Clock::now() + std::chrono::microseconds(random_below(longest_us + 1));
}

void Driver::sleep(std::condition_variable& signal) {
  std::unique_lock lock(mutex, std::adopt_lock);
  signal.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions): callers loop
  lock.release();
}

void Driver::sleep_until(std::condition_variable& signal, Clock::time_point deadline) {
  if (deadline == Clock::time_point::max()) return sleep(signal);
  std::unique_lock lock(mutex, std::adopt_lock);
  signal.wait_until(lock, deadline);  // NOLINT(bugprone-spuriously-wake-up-functions): callers loop
  lock.release();
}

std::uint64_t calls_by_this_thread() { return own_calls; }

Driver& driver() {
  static auto* const instance = new Driver;
  return *instance;
}

void print(const std::string& message) {
  std::fprintf(stderr, "strict driver: %s\n", message.c_str());
}

}  // namespace clferry::strict
