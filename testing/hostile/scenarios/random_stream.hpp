#pragma once

#include "mixer.hpp"

namespace clferry::hostile {

/// One stream of a random shape: one or two inputs and up to two outputs with unlike elements, in
/// place or not, from ranges or callbacks, with a halo, a granularity and a chunk limit.
Outcome run_random_stream(const Engine& engine, const Mixer& mixer, const Trial& trial);

}  // namespace clferry::hostile
