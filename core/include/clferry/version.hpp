#pragma once

#include <clferry/export.hpp>

#include <string_view>

namespace clferry {

/// The version of the library in use, as "major.minor.patch".
[[nodiscard]] CLFERRY_API std::string_view version() noexcept;

}  // namespace clferry
