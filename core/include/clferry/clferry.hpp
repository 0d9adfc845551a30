#pragma once

/// @file
/// The whole C++ interface. Start at Engine.

// MSVC tells its language level in a macro of its own. C has neither macro.
#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) <= 201703L
#error "<clferry/clferry.hpp> needs C++20. For C and for older C++, include <clferry/clferry.h>."
#else

#include <clferry/aligned_allocator.hpp>
#include <clferry/engine.hpp>
#include <clferry/error.hpp>
#include <clferry/frame.hpp>
#include <clferry/frame_pipeline.hpp>
#include <clferry/log.hpp>
#include <clferry/mirrored_buffer.hpp>
#include <clferry/pinned_allocator.hpp>
#include <clferry/size.hpp>
#include <clferry/version.hpp>

#endif
