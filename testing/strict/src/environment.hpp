#pragma once

#include "strict/control.hpp"

namespace clferry::strict {

/// Both read the CLFERRY_STRICT_* variables, and end the program if one cannot be read.
Settings settings_from_environment();
Fault fault_from_environment();

}  // namespace clferry::strict
