#pragma once

#include "analysis.hpp"

#include <string>

namespace clferry::trace {

/// The lines below an engine's timeline: the time and rate of each kind of work, the overlap, and
/// the longest gaps. `origin_seconds` is where the timeline starts in the trace.
[[nodiscard]] std::string figures_of(const EngineWork& work, double origin_seconds);

}  // namespace clferry::trace
