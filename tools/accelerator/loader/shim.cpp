// The loader shim: a libOpenCL.so.1 that puts the accelerator in front of the system's loader,
// because some loaders (CUDA's) ignore OPENCL_LAYERS. `clferry run --accelerate` puts it first on
// the library path. It loads nothing until the first OpenCL call, and if the layer cannot be had,
// it only forwards.

#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>

namespace clferry::accelerator {
namespace {

void complain(const char* what, const char* cause) {
  std::fprintf(stderr, "clferry: %s: %s\n", what, cause);
}

cl_icd_dispatch system_loader() {
  cl_icd_dispatch table = {};
  const char* path = std::getenv(CLFERRY_LOADER_VARIABLE);
  void* loader = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (loader == nullptr) {
    complain("cannot find the system's OpenCL loader",
             path != nullptr ? dlerror() : "the environment has lost " CLFERRY_LOADER_VARIABLE);
    return table;
  }
#define CLFERRY_ENTRY(name) \
  table.name = reinterpret_cast<decltype(table.name)>(dlsym(loader, #name));
#include "entries.inc"
#undef CLFERRY_ENTRY
  return table;
}

cl_icd_dispatch with_layer(const cl_icd_dispatch& below) {
  Dl_info self = {};
  dladdr(reinterpret_cast<void*>(&with_layer), &self);
  std::string path = self.dli_fname;
  path.replace(path.rfind('/') + 1, std::string::npos, "../" CLFERRY_LAYER_FILE);
  void* layer = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (layer == nullptr) {
    complain("cannot load the accelerator", dlerror());
    return below;
  }
  // It refuses if another loader in the process has it already.
  const auto initialise = reinterpret_cast<pfn_clInitLayer>(dlsym(layer, "clInitLayer"));
  cl_uint entries = 0;
  const cl_icd_dispatch* table = nullptr;
  return initialise(sizeof below / sizeof(void*), &below, &entries, &table) == CL_SUCCESS ? *table
                                                                                          : below;
}

const cl_icd_dispatch& dispatch() {
  static const cl_icd_dispatch table = with_layer(system_loader());
  return table;
}

template <auto kEntry, class Result, class... Arguments>
Result CL_API_CALL forward(Arguments... arguments) {
  if (const auto function = dispatch().*kEntry) return function(arguments...);
  // The system's loader is older than this function.
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    (
        [](auto argument) {
          if constexpr (std::is_same_v<decltype(argument), cl_int*>) {
            if (argument != nullptr) *argument = CL_INVALID_OPERATION;
          }
        }(arguments),
        ...);
    return Result();
  }
}

}  // namespace
}  // namespace clferry::accelerator

// An indirect function gives a template's instance a C name, so no signature is written out twice.
#define CLFERRY_ENTRY(name)                                                              \
  extern "C" decltype(cl_icd_dispatch::name) clferry_resolve_##name() {                  \
    return clferry::accelerator::forward<&cl_icd_dispatch::name>;                        \
  }                                                                                      \
  extern "C" [[gnu::ifunc(                                                               \
      "clferry_resolve_" #name)]] std::remove_pointer_t<decltype(cl_icd_dispatch::name)> \
      name; /* NOLINT: a declarator */
#include "entries.inc"
