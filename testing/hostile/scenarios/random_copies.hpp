#pragma once

#include "mixer.hpp"

namespace clferry::hostile {

/// A random graph of copies, pitched copies, streams, commands and maps over slices of a few
/// buffers, an image and host ranges of every kind.
Outcome run_random_copies(const Engine& engine, const Mixer& mixer, const Trial& trial);

/// The same, shared between `engine` and a second one in its context.
Outcome run_random_copies_on_two_engines(const Engine& engine, const Mixer& mixer,
                                         const Trial& trial);

}  // namespace clferry::hostile
