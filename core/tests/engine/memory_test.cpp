#include "fixture.hpp"

#include <algorithm>

namespace clferry::test {
namespace {

using Buffers = EngineTest;

TEST_F(Buffers, OfEveryPlacementAreWrittenAndReadThroughAMapping) {
  const Words words = pattern(5000);
  for (const Placement placement :
       {Placement::device, Placement::host, Placement::device_mappable}) {
    const Buffer buffer = engine.allocate(20000, placement);
    std::copy(words.begin(), words.end(),
              buffer.map(MapAccess::overwrite).as<std::uint32_t>().begin());
    buffer.slice(40, 4).map().as<std::uint32_t>()[0] += 1;
    Words expected = words;
    ++expected[10];
    EXPECT_EQ(contents(buffer), expected);
    EXPECT_EQ(buffer.slice(8, 4).map(MapAccess::read).as<std::uint32_t>()[0], words[2]);
  }
}

TEST_F(Buffers, ReportAFallbackFromMappableDeviceMemory) {
  // ROCm, whose version names HSA, would accept the flag and give plain device memory.
  const DeviceInfo& info = engine.info();
  const bool amd_gpu = info.platform.starts_with("AMD") && info.kind != DeviceKind::cpu &&
                       info.driver_version.find("(HSA") == std::string::npos;
  EXPECT_EQ(engine.allocate(4096, Placement::device_mappable).placement(),
            amd_gpu ? Placement::device_mappable : Placement::device);
  EXPECT_EQ(engine.statistics().fallbacks.placement, amd_gpu ? 0U : 1U);
}

TEST_F(Buffers, ThatAreMappedReachNeitherCopiesNorKernels) {
  Words words = pattern(100);
  const Buffer buffer = filled(words);
  Mapping mapping = buffer.map(MapAccess::read);
  EXPECT_EQ(buffer.map(MapAccess::read).bytes().size(), 400U);
  EXPECT_TRUE(rejects("is mapped", [&] { return buffer.map(); }));
  EXPECT_TRUE(rejects("is mapped", [&] { return engine.upload(buffer, words); }));
  EXPECT_TRUE(rejects("is mapped", [&] {
    engine
        .stream({.inputs = {words}},
                [&](const Chunk& chunk) { return chunk.launch(triple(), chunk.inputs[0], buffer); })
        .wait();
  }));
  mapping.unmap();
  EXPECT_TRUE(mapping.bytes().empty());
  EXPECT_EQ(contents(buffer), words);
}

TEST_F(Buffers, WrapTheCallersObjectsAndKnowWhereSubBuffersOverlap) {
  const Words words = pattern(4096);
  cl_mem parent = clCreateBuffer(engine.context(), CL_MEM_READ_WRITE, 16384, nullptr, nullptr);
  const cl_buffer_region region{8192, 4096};
  cl_mem child = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  const Buffer whole = engine.wrap(parent);
  const Buffer part = engine.wrap(child);
  clReleaseMemObject(child);
  clReleaseMemObject(parent);
  EXPECT_EQ(whole.native(), parent);
  engine.upload(whole, words).wait();
  EXPECT_EQ(contents(part), Words(&words[2048], &words[3072]));
  EXPECT_TRUE(rejects("overlap", [&] { return engine.copy(part, whole.slice(8000, 4096)); }));
  EXPECT_TRUE(rejects("another context", [&] { return Engine::open().wrap(parent); }));
  EXPECT_TRUE(rejects("null", [&] { return engine.wrap(nullptr); }));
}

TEST_F(Buffers, PastTheDevicesLimitNameTheLimit) {
  const std::size_t limit = engine.info().max_allocation_bytes;
  for (const std::size_t bytes : {limit + 1, std::size_t{SIZE_MAX}}) {
    EXPECT_TRUE(throws(ErrorCode::out_of_memory, "limit of " + std::to_string(limit),
                       [&] { return engine.allocate(bytes); }));
  }
}

}  // namespace
}  // namespace clferry::test
