// Usage: strict_launcher PROGRAM [ARGUMENT...]
// Starts a test that is meant for the strict driver. Under an OpenCL loader that ignores
// OPENCL_LAYERS the test would pass on the real driver instead, so there it is skipped.

#include <CL/cl.h>
#include <unistd.h>

#include <cstdio>

#include "strict/control.hpp"

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: strict_launcher PROGRAM [ARGUMENT...]\n", stderr);
    return 2;
  }
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  if (!clferry::strict::loaded()) {
    std::puts("Skipped: this system's OpenCL loader did not load the strict driver's layer.");
    return 77;
  }
  execvp(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
