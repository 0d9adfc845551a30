#pragma once

/// Marks what libclferry exports; everything else is hidden.
#define CLFERRY_API [[gnu::visibility("default")]]
