#pragma once

// Contenders that only copy, which several families use as baselines.

#include "harness/comparison.hpp"
#include "harness/workbench.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace clferry::bench {

enum class Direction { upload, download, both };

/// A contender whose samples each work on `bytes` of the arenas, at a position of their own.
/// `check` gets the position and the size of all the turn's samples together.
[[nodiscard]] Contender windowed(
    Workbench& workbench, std::string name, std::size_t bytes, std::size_t samples_per_turn,
    std::function<void(std::size_t position)> run,
    std::function<void(std::size_t position, std::size_t bytes)> check);

/// Has each turn of `contender` begin with `Workbench::switch_to`: for cases with a CUDA baseline.
[[nodiscard]] Contender in_own_context(Workbench& workbench, Api api, Contender contender);

/// The `check` of a windowed contender that copies between `host` and `api`'s device arena.
[[nodiscard]] std::function<void(std::size_t, std::size_t)> copy_check(Workbench& workbench,
                                                                       Api api, HostArena host,
                                                                       Direction direction);

/// Copies `bytes` through `api`, in turns of `samples`, or else of
/// `workbench.samples_per_turn(bytes)`.
[[nodiscard]] Contender copier(Workbench& workbench, std::string name, Api api, Memory memory,
                               Direction direction, std::size_t bytes,
                               std::optional<std::size_t> samples = {});

/// Makes `comparison` report `staging_MiB`: the most that the engine has used for staging so far.
void report_staging(Comparison& comparison, const Engine& engine);

}  // namespace clferry::bench
