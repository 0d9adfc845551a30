#include "process_probe.hpp"

#include "interrupt.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

/// A program's own pointer under the name of a function, exported as with -rdynamic.
[[gnu::visibility("default")]] void* own_pointer __asm__("calCtxRunProgramGrid");

namespace clferry::cal::probe {
namespace {

/// The child gets errors, and leaves the parent's CAL as it was.
void fork_and_shut_down() {
  while (FROM(runtime, calCtxIsEventDone)(program.context, program.event) == CAL_RESULT_PENDING) {
  }
  const pid_t child = fork();
  CALresource resource = 0;
  const CALresult allocated =
      FROM(runtime, calResAllocLocal1D)(&resource, program.device, 1, CAL_FORMAT_UINT_1, 0);
  require(allocated == (child == 0 ? CAL_RESULT_ERROR : CAL_RESULT_OK), "calResAllocLocal1D");
  if (child == 0) std::puts(FROM(runtime, calGetErrorString)());
  RT(calShutdown);
  if (child == 0) {
    std::fflush(stdout);
    std::_Exit(0);
  }
  int status = 1;
  require(waitpid(child, &status, 0) == child && status == 0, "the child's exit");
}

/// Children are forked while another thread is in CAL's calls nearly all the time.
void fork_while_polling() {
  // These are looked up first, because a child may find the dynamic linker's lock taken.
  const auto is_done = FROM(runtime, calCtxIsEventDone);
  const auto shut_down = FROM(runtime, calShutdown);
  const auto is_finished = [&] { return is_done(program.context, program.event) == CAL_RESULT_OK; };
  while (!is_finished()) continue;
  std::atomic<bool> stop = false;
  std::thread poller([&] {
    while (!stop) require(is_finished(), "the parent's poll");
  });
  for (int forks = 0; forks < 30; ++forks) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      std::_Exit(is_finished() && shut_down() == CAL_RESULT_OK ? 0 : 1);
    }
    int status = 1;
    require(waitpid(child, &status, 0) == child && status == 0, "the child's calls");
  }
  stop = true;
  poller.join();
  RT(calShutdown);
}

/// Does CAL's usual loop until a signal's handler ends the process, as one for Ctrl-C would.
[[noreturn]] void copy_until_signal(void (*handler)(int), bool waits_in_map) {
  const auto copy = FROM(runtime, calMemCopy);
  const auto is_done = FROM(runtime, calCtxIsEventDone);
  const auto map = FROM(runtime, calResMap);
  const auto unmap = FROM(runtime, calResUnmap);
  clferry::test::interrupt_after(50000, handler);
  for (;;) {
    require(
        copy(&program.event, program.context, program.mems[1], program.mems[0], 0) == CAL_RESULT_OK,
        "calMemCopy");
    if (waits_in_map) {
      void* mapped = nullptr;
      CALuint pitch = 0;
      require(map(&mapped, &pitch, program.created, 0) == CAL_RESULT_OK &&
                  unmap(program.created) == CAL_RESULT_OK,
              "a map");
    }
    while (is_done(program.context, program.event) == CAL_RESULT_PENDING) continue;
  }
}

void shut_down_and_exit(int /*signal*/) {
  if (FROM(runtime, calShutdown)() != CAL_RESULT_OK) std::puts(FROM(runtime, calGetErrorString)());
  std::exit(0);
}

}  // namespace

void* load(const std::string& folder, const std::string& name) {
  void* const library = dlopen((folder + "/lib" + name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) require(false, dlerror());
  return library;
}

void* find(void* library, const char* function) { return dlsym(library, function); }

void unload(void* library) { dlclose(library); }

bool run_mode_of_system(const std::string& mode) {
  if (mode == "alone") {
    RT(calExtGetProc, &own_pointer, CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGrid");
    require(own_pointer == dlsym(runtime, "calCtxRunProgramGrid"), "the address of an extension");
    RT(calShutdown);
    require(program.memory()[0] == 1, "the copy's result");
    dlclose(runtime);
  } else if (mode == "fork") {
    fork_and_shut_down();
  } else if (mode == "fork-while-polling") {
    fork_while_polling();
  } else if (mode == "exit-in-handler") {
    copy_until_signal(std::exit, /*waits_in_map=*/false);
  } else if (mode == "shutdown-in-handler") {
    copy_until_signal(shut_down_and_exit, /*waits_in_map=*/true);
  } else {
    return false;
  }
  return true;
}

}  // namespace clferry::cal::probe
