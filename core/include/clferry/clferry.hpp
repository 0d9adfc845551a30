#pragma once

/// @file
/// The whole C++ interface. Start at Engine.

#include <clferry/aligned_allocator.hpp>
#include <clferry/engine.hpp>
#include <clferry/error.hpp>
#include <clferry/frame.hpp>
#include <clferry/frame_pipeline.hpp>
#include <clferry/log.hpp>
#include <clferry/mirrored_buffer.hpp>
#include <clferry/pinned_allocator.hpp>
#include <clferry/size.hpp>
#include <clferry/version.hpp>
