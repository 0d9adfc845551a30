#pragma once

#include "cal_session.hpp"
#include "scenario.hpp"

namespace clferry::hostile {

/// Random CAL copies, launches, maps and stores over local, remote, calResCreate and permanently
/// mapped resources, against a model in which every command runs at its call.
Outcome run_random_cal(const CalSession& session, const Trial& trial);

}  // namespace clferry::hostile
