#pragma once

#include "result.hpp"

#include <span>
#include <string>

namespace clferry::check {

/// One device's figures and verdict, in lines of at most 80 columns.
[[nodiscard]] std::string text_report(const Result& result);

/// The same for all devices, as docs/check.md describes it.
[[nodiscard]] std::string json_report(std::span<const Result> results);

}  // namespace clferry::check
