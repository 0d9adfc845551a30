#pragma once

#include "mixer.hpp"

namespace clferry::hostile {

/// One stream of a random shape: one or two inputs and up to two outputs with unlike elements, in
/// place or not, from ranges, rows, files or callbacks, counted or not, with a halo, a granularity,
/// a chunk limit and a part.
Outcome run_random_stream(const Engine& engine, const Mixer& mixer, const Trial& trial);

}  // namespace clferry::hostile
