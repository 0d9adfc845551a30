// A buffer from CL_MEM_COPY_HOST_PTR that is taken over is like one that the driver has made.

#include "fixture.hpp"

#include <algorithm>
#include <numeric>

namespace clferry::accelerator::test {
namespace {

template <class Value>
Value memory_info(cl_mem memory, cl_mem_info name) {
  Value value = {};
  check(clGetMemObjectInfo(memory, name, sizeof value, &value, nullptr), "clGetMemObjectInfo");
  return value;
}

class AcceleratedCreation : public Accelerated {
 protected:
  [[nodiscard]] Owned<cl_mem> create(cl_mem_flags flags, Bytes& contents) const {
    cl_int status = CL_INVALID_VALUE;
    Owned<cl_mem> buffer(clCreateBuffer(session_.context.get(), flags | CL_MEM_COPY_HOST_PTR,
                                        contents.size(), contents.data(), &status));
    check(status, "clCreateBuffer");
    return buffer;
  }

  static Owned<cl_mem> first_page_of(const Owned<cl_mem>& buffer) {
    const cl_buffer_region region = {0, 4096};
    return Owned<cl_mem>(
        clCreateSubBuffer(buffer.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  }
};

TEST_F(AcceleratedCreation, HoldsTheBytesOfTheCallWhateverTheHostMayDoLater) {
  // It ends just past the scratch buffer that fills those which the host may not write.
  Bytes contents((std::size_t{64} << 20) + 3);
  buffer_ = session_.buffer(contents.size());
  std::uint32_t seed = 0;
  for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_HOST_NO_ACCESS}) {
    const std::span words(reinterpret_cast<std::uint32_t*>(contents.data()), contents.size() / 4);
    std::iota(words.begin(), words.end(), ++seed);
    contents.back() = static_cast<std::uint8_t>(seed);
    Bytes source = contents;
    const Owned<cl_mem> created = create(flags, source);
    std::fill(source.begin(), source.end(), 0);

    check(clEnqueueCopyBuffer(queue_.get(), created.get(), buffer_.get(), 0, 0, contents.size(), 0,
                              nullptr, nullptr),
          "clEnqueueCopyBuffer");
    copy(clEnqueueReadBuffer, source, CL_TRUE);
    EXPECT_TRUE(source == contents) << flags;
  }
  EXPECT_EQ(calls(Method::creation, Decision::taken_over), 2);
}

TEST_F(AcceleratedCreation, AnswersQueriesAsTheDriversOwnBufferDoes) {
  SKIP_ON_DRIVER(session_.device, clferry::test::kIntelCpuRuntime,
                 "forgets a released buffer that a sub-buffer still uses");
  Bytes large(kLarge);
  Bytes small(4096);
  for (const cl_mem_flags flags :
       {0, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY}) {
    Owned<cl_mem> taken_over = create(flags, large);
    const Owned<cl_mem> drivers = create(flags, small);
    const auto expected = memory_info<cl_mem_flags>(drivers.get(), CL_MEM_FLAGS);
    EXPECT_EQ(memory_info<cl_mem_flags>(taken_over.get(), CL_MEM_FLAGS), expected);
    EXPECT_EQ(memory_info<void*>(taken_over.get(), CL_MEM_HOST_PTR),
              memory_info<void*>(drivers.get(), CL_MEM_HOST_PTR));

    const Owned<cl_mem> part = first_page_of(taken_over);
    taken_over.reset();
    EXPECT_EQ(memory_info<cl_mem_flags>(part.get(), CL_MEM_FLAGS),
              memory_info<cl_mem_flags>(first_page_of(drivers).get(), CL_MEM_FLAGS));
    EXPECT_EQ(memory_info<cl_mem_flags>(
                  memory_info<cl_mem>(part.get(), CL_MEM_ASSOCIATED_MEMOBJECT), CL_MEM_FLAGS),
              expected);
  }
  EXPECT_EQ(calls(Method::creation, Decision::taken_over), 3);
  EXPECT_EQ(calls(Method::creation, Decision::too_small), 3);
  EXPECT_EQ(
      memory_info<cl_mem_flags>(session_.buffer(kLarge, CL_MEM_READ_ONLY).get(), CL_MEM_FLAGS),
      CL_MEM_READ_ONLY);
}

TEST_F(AcceleratedCreation, LeavesErrorsToTheDriver) {
  Bytes bytes(kLarge);
  const auto status_with = [&](cl_mem_flags flags, std::size_t size, void* host) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(session_.context.get(), flags | CL_MEM_COPY_HOST_PTR, size, host, &status);
    EXPECT_EQ(buffer != nullptr, status == CL_SUCCESS);
    if (buffer != nullptr) clReleaseMemObject(buffer);
    return status;
  };
  EXPECT_EQ(status_with(0, kLarge, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(status_with(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, kLarge, bytes.data()),
            CL_INVALID_VALUE);
  // NVIDIA's driver accepts this pair of flags. A small buffer shows the driver's own answer.
  EXPECT_EQ(status_with(CL_MEM_USE_HOST_PTR, kLarge, bytes.data()),
            status_with(CL_MEM_USE_HOST_PTR, 4, bytes.data()));
  EXPECT_EQ(calls(Method::creation, Decision::taken_over), 0);
}

}  // namespace
}  // namespace clferry::accelerator::test
