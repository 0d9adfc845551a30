#pragma once

// CAL's headers as the libraries themselves see them: what they declare is what gets exported.

#define CLFERRY_CAL_NO_INLINE

#pragma GCC visibility push(default)
#include <cal.h>
#include <cal_ext_counter.h>
#include <calcl_ext.h>
#pragma GCC visibility pop
