#pragma once

/// @file
/// The pieces of `Engine::upload_batch` and `Engine::download_batch`. As in any copy, the source's
/// size is copied and must fit.

#include <clferry/buffer_view.hpp>

#include <cstddef>
#include <span>

namespace clferry {

/// One piece of a batch of uploads.
struct Upload {
  BufferView destination = {};
  std::span<const std::byte> source = {};
};

/// One piece of a batch of downloads.
struct Download {
  std::span<std::byte> destination = {};
  BufferView source = {};
};

}  // namespace clferry
