#include "accelerate.hpp"

#include "../accelerator/ledger.hpp"
#include "supervisor.hpp"

#include <support/command_line.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <system_error>

namespace clferry::tools {
namespace {

using accelerator::Ledger;

/// What the child ends with if it cannot become the program, as in a shell.
bool never_started(int status) {
  return WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
}

[[noreturn]] void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_list(const char* name, const std::string& first, const std::string& second) {
  setenv(name, (first.empty() || second.empty() ? first + second : first + ":" + second).c_str(),
         1);
}

/// Offers the layer in both ways; it takes the first that reaches it.
void set_environment(const std::filesystem::path& library_dir) {
  const std::filesystem::path layer = library_dir / "clferry" / CLFERRY_LAYER_FILE;
  const std::filesystem::path front_dir = layer.parent_path() / "loader";
  if (!std::filesystem::exists(layer)) {
    throw std::runtime_error("the accelerator is missing: there is no " + layer.string());
  }
  set_list("OPENCL_LAYERS", variable("OPENCL_LAYERS"), layer);
  set_list("LD_LIBRARY_PATH", front_dir, variable("LD_LIBRARY_PATH"));

  // The front forwards to the loader that this command was given. Under another `clferry run` that
  // is a front already, and the variable is set.
  Dl_info loader = {};
  void* const handle = dlopen("libOpenCL.so.1", RTLD_LAZY);
  if (handle == nullptr || dladdr(dlsym(handle, "clGetPlatformIDs"), &loader) == 0) {
    throw std::runtime_error("cannot find the OpenCL loader, libOpenCL.so.1");
  }
  setenv(CLFERRY_LOADER_VARIABLE, std::filesystem::absolute(loader.dli_fname).c_str(), 0);
}

/// A ledger in a file with no name, which the program opens through this process's descriptor, so
/// that nothing is left behind however either ends.
const Ledger& share_ledger() {
  const int file = memfd_create("clferry-ledger", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, sizeof(Ledger)) != 0)
    fail("cannot make the accelerator's ledger");
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file);
  const Ledger* const ledger = Ledger::map(path.c_str());
  if (ledger == nullptr) fail("cannot map " + path);
  setenv(Ledger::kVariable, path.c_str(), 1);
  return *ledger;
}

/// Null if it had an effect, or if the program made no copy that it could have helped.
const char* why_no_effect(const Ledger& ledger) {
  using accelerator::Verdict;
  if (!ledger.was_loaded()) {
    return "the program made no OpenCL call, or used a loader of its own that ignores "
           "OPENCL_LAYERS";
  }
  if (ledger.copies(Verdict::taken_over) != 0) return nullptr;
  if (ledger.copies(Verdict::shared_memory) != 0) {
    return "the device shares the host's memory, so there is no link to speed up";
  }
  for (const Verdict verdict : {Verdict::single_queue, Verdict::unproven, Verdict::no_engine}) {
    if (ledger.copies(verdict) != 0) return "every copy went to the driver; --summary says why";
  }
  return nullptr;
}

}  // namespace

void accelerate(const std::filesystem::path& library_dir, bool summary) {
  set_environment(library_dir);
  const Ledger& ledger = share_ledger();

  const std::optional<int> status = fork_and_supervise();
  if (!status) return;

  if (summary && ledger.was_loaded()) {
    std::fputs(ledger.summary().c_str(), stderr);
  } else if (const char* cause = why_no_effect(ledger);
             cause != nullptr && !never_started(*status)) {
    support::complain("clferry run", std::string("--accelerate had no effect: ") + cause);
  }
  end_like(*status);
}

}  // namespace clferry::tools
