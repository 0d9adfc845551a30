// Ways of loading and leaving the CAL libraries that need a process of their own. Not linked to
// them. Usage: cal_process_probe LIBRARY_DIR MODE, where `main` lists the modes.

#define CLFERRY_CAL_NO_INLINE
#include <cal.h>
#include <cal_ext.h>
#include <calcl.h>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

/// A program's own pointer under the name of a function, exported as with -rdynamic.
[[gnu::visibility("default")]] void* own_pointer __asm__("calCtxRunProgramGrid");

namespace {

void* runtime = nullptr;
void* compiler = nullptr;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", what);
  std::_Exit(1);
}

void* load(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) require(false, dlerror());
  return library;
}

#define FROM(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))
#define RT(function, ...) require(FROM(runtime, function)(__VA_ARGS__) == CAL_RESULT_OK, #function)
#define CL(function, ...) require(FROM(compiler, function)(__VA_ARGS__) == CAL_RESULT_OK, #function)

constexpr CALuint kSide = 2048;

/// Constructed before CAL starts, so it is destroyed after the driver's own statics.
struct Program {
  ~Program() {
    if (!cleans_up) return;
    require(FROM(runtime, calCtxIsEventDone)(context, event) == CAL_RESULT_OK, "the last event");
    CALevent late = 0;
    require(FROM(runtime, calMemCopy)(&late, context, mems[0], mems[1], 0) == CAL_RESULT_ERROR,
            "a copy with no driver");
    RT(calResUnmap, left_mapped);
    void* mapped = nullptr;
    CALuint pitch = 0;
    RT(calResMap, &mapped, &pitch, local, 0);
    require(static_cast<CALuint*>(mapped)[kSide * kSide - 1] == 1, "a local resource's contents");
    RT(calCtxReleaseMem, context, mems[1]);
    RT(calResFree, created);
    require(memory()[kSide * kSide - 1] == 0, "the launch's result");
    RT(calCtxDestroy, context);
    RT(calShutdown);
    require(FROM(runtime, calDeviceClose)(device) == CAL_RESULT_NOT_INITIALIZED,
            "a call after calShutdown");
    std::printf("cleaned up; %s\n", FROM(runtime, calGetErrorString)());
  }

  CALuint* memory() {
    return reinterpret_cast<CALuint*>((reinterpret_cast<std::size_t>(block.data()) + 255) / 256 *
                                      256);
  }

  void start_copies() {
    RT(calInit);
    RT(calDeviceOpen, &device, 0);
    RT(calCtxCreate, &context, device);
    CALextproc create = nullptr;
    RT(calExtGetProc, &create, CAL_EXT_RES_CREATE, "calResCreate2D");
    require(reinterpret_cast<PFNCALRESCREATE2D>(create)(&created, device, memory(), kSide, kSide,
                                                        CAL_FORMAT_UINT_1, 4 * kSide * kSide,
                                                        0) == CAL_RESULT_OK,
            "calResCreate2D");
    RT(calResAllocLocal2D, &local, device, kSide, kSide, CAL_FORMAT_UINT_1, 0);
    void* mapped = nullptr;
    CALuint pitch = 0;
    RT(calResAllocLocal1D, &left_mapped, device, 1, CAL_FORMAT_UINT_1, 0);
    RT(calResMap, &mapped, &pitch, left_mapped, 0);
    RT(calCtxGetMem, &mems[0], context, local);
    RT(calCtxGetMem, &mems[1], context, created);
    RT(calMemCopy, &event, context, mems[1], mems[0], 0);
    while (FROM(runtime, calCtxIsEventDone)(context, event) == CAL_RESULT_PENDING) {
    }
    memory()[0] = 2;
    for (int copies = 0; copies < 8; ++copies) RT(calMemCopy, &event, context, mems[0], mems[1], 0);
  }

  std::vector<CALuint> block = std::vector<CALuint>(kSide * kSide + 64, 1);
  bool cleans_up = false;
  CALdevice device = 0;
  CALcontext context = 0;
  CALresource created = 0;
  CALresource local = 0;
  CALresource left_mapped = 0;
  CALmem mems[2] = {};
  CALevent event = 0;
} program;

/// Leaves a launch in flight, from an image that one library made and the other freed.
void start_launch() {
  CALobject object = nullptr;
  CALimage image = nullptr;
  CALmodule module = 0;
  CALfunc func = 0;
  CALname name = 0;
  CL(calclCompile, &object, CAL_LANGUAGE_IL,
     "il_ps_2_0\ndcl_output_generic o0\nmov o0, r0.0000\nend\n", CAL_TARGET_770);
  CL(calclLink, &image, &object, 1);
  CL(calclFreeObject, object);
  RT(calModuleLoad, &module, program.context, image);
  RT(calImageFree, image);
  RT(calModuleGetEntry, &func, program.context, module, "main");
  RT(calModuleGetName, &name, program.context, module, "o0");
  RT(calCtxSetMem, program.context, name, program.mems[1]);
  const CALdomain domain = {0, 0, kSide, kSide};
  RT(calCtxRunProgram, &program.event, program.context, func, &domain);
}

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
  std::signal(SIGALRM, handler);
  ualarm(50000, 0);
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

int main(int argc, char** argv) {
  require(argc == 3, "usage: cal_process_probe LIBRARY_DIR MODE");
  const std::string folder = argv[1], mode = argv[2];
  runtime = load(folder + "/libaticalrt.so");
  program.start_copies();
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
    compiler = load(folder + "/libaticalcl.so");
    start_launch();
    program.cleans_up = mode == "static";
  }
  std::puts("main returns");
}
