#pragma once

/// Marks what libclferry exports; everything else is hidden.
#if !defined(_WIN32)
#define CLFERRY_API [[gnu::visibility("default")]]
#elif defined(CLFERRY_BUILDING_LIBRARY)
#define CLFERRY_API [[gnu::dllexport]]
#else
#define CLFERRY_API
#endif
