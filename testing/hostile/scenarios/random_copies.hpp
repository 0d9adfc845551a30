#pragma once

#include "mixer.hpp"

namespace clferry::hostile {

/// A random graph of copies, pitched copies, batches, streams, launches, commands and maps over
/// slices of a few buffers, an image, a file and host ranges of every kind.
Outcome run_random_copies(const Engine& engine, const Mixer& mixer, const Trial& trial);

/// The same, shared between `engine` and a second one in its context, with copies to and from a
/// third in another context.
Outcome run_random_copies_on_three_engines(const Engine& engine, const Mixer& mixer,
                                           const Trial& trial);

}  // namespace clferry::hostile
