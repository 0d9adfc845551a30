#pragma once

namespace clferry::detail {

/// True in a scheduler's own thread, which steps the work that nobody is waiting for.
inline thread_local bool in_background = false;

}  // namespace clferry::detail
