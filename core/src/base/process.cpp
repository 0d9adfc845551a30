#include "base/process.hpp"

#include <clferry/error.hpp>

#include "base/system.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace clferry::detail::process {
namespace {

std::atomic<bool> forked;
std::atomic<bool> exiting;
std::atomic<bool> halted;
std::atomic<bool> watching_main_thread;

struct Registry {
  std::mutex mutex;
  std::vector<Resident*> residents;
};

// Never destroyed: static engines withdraw from their own destructors.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void tell_residents(void (Resident::*message)() noexcept) {
  if (forked) return;
  exiting = true;
  const std::lock_guard lock(registry().mutex);
  for (Resident* resident : registry().residents) (resident->*message)();
}

// A thread's thread_local objects are destroyed before any static one, which makes this the only
// hook that runs while the program's static buffers and the driver's compiler are all still whole.
struct MainThreadWatch {
  const bool is_main = system::is_main_thread();
  ~MainThreadWatch() {
    if (is_main) tell_residents(&Resident::settle);
  }
};

}  // namespace

void enrol(Resident& resident) {
  [[maybe_unused]] static const int registered = std::atexit([] {
    tell_residents(&Resident::halt);
    halted = true;
  });
  const std::lock_guard lock(registry().mutex);
  registry().residents.push_back(&resident);
}

void withdraw(Resident& resident) noexcept {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().residents, &resident);
}

[[gnu::hot]] void require_driver() {
  if (forked) {
    throw Error(ErrorCode::forked,
                "OpenCL does not work in a child forked after its parent began to use it; fork "
                "before the first call, or exec a new program");
  }
  if (halted) {
    throw Error(ErrorCode::cancelled,
                "the process is exiting and the driver has shut down; finish the work before main "
                "returns");
  }
  [[maybe_unused]] static const bool watching_forks =
      (system::on_fork([] { forked = true; }), true);
  if (!watching_main_thread && !exiting) {
    thread_local const MainThreadWatch watch;
    if (watch.is_main) watching_main_thread = true;
  }
}

bool exit_has_begun() noexcept { return exiting; }

bool driver_is_gone() noexcept { return forked || halted; }

void abandon(const void* object) noexcept {
  // No lock: in a forked child it could be held by a thread that is not there.
  struct Link {
    const void* object;
    Link* next;
  };
  static std::atomic<Link*> abandoned;
  if (auto* const link = new (std::nothrow) Link{object, nullptr})
    link->next = abandoned.exchange(link);
}

}  // namespace clferry::detail::process
