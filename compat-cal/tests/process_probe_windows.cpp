#include "process_probe.hpp"

#include <windows.h>

namespace clferry::cal::probe {

void* load(const std::string& folder, const std::string& name) {
  void* const library =
      LoadLibraryA((folder + "/" + name + (sizeof(void*) > 4 ? "64.dll" : ".dll")).c_str());
  require(library != nullptr, "LoadLibrary");
  return library;
}

void* find(void* library, const char* function) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), function));
}

void unload(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

bool run_mode_of_system(const std::string& mode) {
  // The other threads are ended before any exit hook runs, as in a program with a static runtime.
  if (mode == "exit-process") ExitProcess(7);
  return false;
}

}  // namespace clferry::cal::probe
