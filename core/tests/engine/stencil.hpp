#pragma once

#include "fixture.hpp"

namespace clferry::test {

/// Streams through a stencil that reads the two ends of its halo, clamped to the data.
class StencilTest : public EngineTest {
 protected:
  static auto stencil(std::size_t halo) {
    static const Kernel kernel = shared().build(R"(
      __attribute__((reqd_work_group_size(1, 1, 1)))
      kernel void stencil(global const uint* in, global uint* out, long halo, long before, long size) {
        long i = get_global_id(0) + before;
        out[i - before] = in[max(i - halo, 0L)] + 3 * in[i] + 7 * in[min(i + halo, size - 1)];
      })",
                                                "stencil");
    return [halo](const Chunk& chunk) {
      EXPECT_EQ(chunk.halo_before, std::min(halo, chunk.first));
      return chunk.launch(kernel, chunk.inputs[0], chunk.outputs[0], cl_ulong{halo},
                          cl_ulong{chunk.halo_before},
                          cl_ulong{chunk.halo_before + chunk.count + chunk.halo_after});
    };
  }

  static Words stenciled(std::span<const std::uint32_t> in, std::size_t halo) {
    Words out(in.size());
    for (std::size_t i = 0; i < in.size(); ++i) {
      out[i] = in[i - std::min(i, halo)] + 3 * in[i] + 7 * in[std::min(i + halo, in.size() - 1)];
    }
    return out;
  }
};

}  // namespace clferry::test
