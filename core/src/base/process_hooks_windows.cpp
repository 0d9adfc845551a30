#include "base/process_hooks.hpp"

#include <windows.h>

#include <cstddef>
#include <cstdlib>

extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace clferry::detail::process {
namespace {

/// The library's threads and exit hooks must outlive a `FreeLibrary`.
[[maybe_unused]] const bool kStaysLoaded = [] {
  HMODULE self = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            reinterpret_cast<LPCWSTR>(&watch_exit), &self) != FALSE;
}();

using AtExit = int(__cdecl*)(void (*)());

/// A DLL's own `atexit` runs its hooks only after the other threads have been ended. So this finds
/// that of the C runtime which the program imports. Null if the program has its runtime linked in.
AtExit atexit_of_program() {
  const auto* const image = reinterpret_cast<const char*>(GetModuleHandleW(nullptr));
  const auto* const headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      image + reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew);
  const DWORD imports =
      headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (imports == 0) return nullptr;
  for (const auto* library = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(image + imports);
       library->Name != 0; ++library) {
    const HMODULE module = GetModuleHandleA(image + library->Name);
    if (module == nullptr || GetProcAddress(module, "_cexit") == nullptr) continue;
    // The first is its name in the Universal C Runtime.
    for (const char* name : {"_crt_atexit", "atexit"}) {
      if (const FARPROC found = GetProcAddress(module, name))
        return reinterpret_cast<AtExit>(reinterpret_cast<void (*)()>(found));
    }
  }
  return nullptr;
}

}  // namespace

void watch_calling_thread() {}

void watch_exit() {
  at_program_exit([] {
    finish_work_at_exit();
    stop_threads_at_exit();
  });
}

void at_program_exit(void (*hook)()) {
  const AtExit of_program = atexit_of_program();
  of_program != nullptr ? of_program(hook) : std::atexit(hook);
}

bool other_threads_have_ended() noexcept { return RtlDllShutdownInProgress() != FALSE; }

// The handler of Ctrl-C runs on a thread of its own.
bool is_in_signal_handler() noexcept { return false; }

void around_fork(void (*)(), void (*)(), void (*)()) noexcept {}

}  // namespace clferry::detail::process
