#pragma once

// OpenCL's C header, at the version that the program chooses. The CMake target and pkg-config set
// CLFERRY_DEFAULT_OPENCL_VERSION rather than CL_TARGET_OPENCL_VERSION itself, so that a program can
// set the latter, in a flag or in its source, without a clash.

#if !defined(CL_TARGET_OPENCL_VERSION) && defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#elif !defined(CL_TARGET_OPENCL_VERSION) && defined(CLFERRY_DEFAULT_OPENCL_VERSION)
#define CL_TARGET_OPENCL_VERSION CLFERRY_DEFAULT_OPENCL_VERSION
#endif

#include <CL/cl.h>
