// Makes exceptions work inside a 32-bit DLL that has its own copy of GCC's unwinder. The compiler's
// start-up code gives the DLL's tables to libgcc's DLL instead, if the program has loaded that.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __register_frame(void* tables);
extern "C" char clferry_unwinding_tables[];  // The linker defines it.
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

[[gnu::constructor(101)]] void register_unwinding_tables() {
  __register_frame(clferry_unwinding_tables);
}

}  // namespace
