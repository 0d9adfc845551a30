#pragma once

/// Marks what libclferry exports; everything else is hidden.
#define CLFERRY_API __attribute__((visibility("default")))
