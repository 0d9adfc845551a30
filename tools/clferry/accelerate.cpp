#include "accelerate.hpp"

#include "../accelerator/counters.hpp"
#include "summary.hpp"

#include <support/command_line.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <system_error>

namespace clferry::tools {
namespace {

using accelerator::Counters;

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
  const std::filesystem::path shim_dir = layer.parent_path() / "loader";
  if (!std::filesystem::exists(layer)) {
    throw std::runtime_error("the accelerator is missing: there is no " + layer.string());
  }
  set_list("OPENCL_LAYERS", variable("OPENCL_LAYERS"), layer);
  set_list("LD_LIBRARY_PATH", shim_dir, variable("LD_LIBRARY_PATH"));

  // The shim forwards to the loader that this command was given. Under another `clferry run` that
  // is a shim already, and the variable is set.
  Dl_info loader = {};
  void* const handle = dlopen("libOpenCL.so.1", RTLD_LAZY);
  if (handle == nullptr || dladdr(dlsym(handle, "clGetPlatformIDs"), &loader) == 0) {
    throw std::runtime_error("cannot find the OpenCL loader, libOpenCL.so.1");
  }
  setenv(CLFERRY_LOADER_VARIABLE, std::filesystem::absolute(loader.dli_fname).c_str(), 0);
}

Counters& share_counters() {
  const std::string path = make_shared_memory(sizeof(Counters));
  Counters* const counters = Counters::map(path.c_str());
  if (counters == nullptr) fail("cannot map " + path);
  setenv(Counters::kVariable, path.c_str(), 1);
  return *counters;
}

}  // namespace

Report offer_accelerator(const std::filesystem::path& library_dir, bool summary) {
  set_environment(library_dir);
  Counters& counters = share_counters();
  counters.wants_times = summary;
  return [&counters, summary](bool has_started) {
    if (summary) std::fputs(summary_of(counters).c_str(), stderr);
    const std::optional<std::string> cause = why_no_effect(counters);
    if (cause && (counters.layer_was_loaded || has_started))
      support::complain("clferry run", "--accelerate had no effect: " + *cause);
  };
}

}  // namespace clferry::tools
