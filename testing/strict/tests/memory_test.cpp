#include <algorithm>
#include <array>
#include <atomic>

#include "raw_opencl.hpp"

namespace clferry::strict {
namespace {

using SeparateMemory = RawOpenCl;

TEST_F(SeparateMemory, FreshAndDiscardedMemoryIsPoisoned) {
  EXPECT_THAT(read(queue, new_buffer()), Each(kPoisonValue));

  cl_mem buffer = buffer_of(counting());
  EXPECT_CL(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr));
  EXPECT_EQ(read(queue, buffer), counting());
  EXPECT_CL(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                       0, nullptr, nullptr));
  EXPECT_THAT(read(queue, buffer), Each(kPoisonValue));
}

TEST_F(SeparateMemory, AStoreThroughAMapForReadingIsLost) {
  cl_mem buffer = buffer_of(counting());
  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE}) {
    std::uint8_t* mapped = map(buffer, flags);
    EXPECT_EQ(Bytes(mapped, mapped + kBytes), counting());
    mapped[0] = 77;
    unmap(buffer, mapped);
    EXPECT_EQ(read(queue, buffer)[0], flags == CL_MAP_WRITE ? 77 : 1);
  }
}

TEST_F(SeparateMemory, AnInvalidatingMapGivesPoison) {
  Bytes host = counting();
  for (cl_mem buffer : {buffer_of(host), new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data())}) {
    std::uint8_t* mapped = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
    EXPECT_THAT(Bytes(mapped, mapped + kBytes), Each(kPoisonValue));
    unmap(buffer, mapped);
  }
}

TEST_F(SeparateMemory, TheProgramsOwnMemoryIsCurrentOnlyWhileMapped) {
  Bytes host(kBytes, 1);
  cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data());
  host.assign(kBytes, 50);
  EXPECT_CL(launch(adder(buffer, 1)));
  EXPECT_CL(clFinish(queue));
  EXPECT_THAT(host, Each(50));
  EXPECT_EQ(map(buffer, CL_MAP_READ), host.data());
  EXPECT_THAT(host, Each(2));
  unmap(buffer, host.data());
}

TEST_F(SeparateMemory, ReportsAKernelOnAMappedBuffer) {
  cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR);
  cl_kernel kernel = adder(buffer, 1);
  std::uint8_t* mapped = map(buffer, CL_MAP_READ, 1);
  EXPECT_CL(launch(kernel));
  unmap(buffer, mapped);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::mapped_buffer_used));
  EXPECT_CL(launch(kernel));
  EXPECT_CL(clFinish(queue));
}

TEST_F(SeparateMemory, AMapForReadingAllowsTheDeviceToRead) {
  cl_mem buffer = buffer_of(counting());
  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE}) {
    std::uint8_t* mapped = map(buffer, flags);
    EXPECT_EQ(read(queue, buffer), counting());
    unmap(buffer, mapped);
    EXPECT_EQ(broken_rules().size(), flags == CL_MAP_WRITE ? 1U : 0U);
  }
}

TEST_F(SeparateMemory, AMappedSubBufferBansItsParentAndNotItsSibling) {
  cl_mem parent = buffer_of(counting());
  cl_mem first = new_sub_buffer(parent, {0, 128});
  cl_mem second = new_sub_buffer(parent, {128, 128});
  std::uint8_t* mapped = map(first, CL_MAP_WRITE, 128);
  EXPECT_THAT(read(queue, second, 2), ElementsAre(129, 130));
  EXPECT_THAT(broken_rules(), IsEmpty());
  read(queue, parent);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::mapped_buffer_used));
  EXPECT_EQ(map(parent, CL_MAP_READ), nullptr) << "it overlaps a map for writing";
  unmap(first, mapped);
}

TEST_F(SeparateMemory, ReportsATransferFromAPointerThatIsNoLongerMapped) {
  cl_mem staging = new_buffer(CL_MEM_ALLOC_HOST_PTR);
  std::uint8_t* mapped = map(staging, CL_MAP_WRITE);
  EXPECT_CL(clEnqueueWriteBuffer(other_queue, new_buffer(), CL_FALSE, 0, 16, mapped + 16, 0,
                                 nullptr, nullptr));
  unmap(staging, mapped);
  EXPECT_CL(clFinish(other_queue));
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::dead_mapped_pointer));
  EXPECT_EQ(counters().pinned_transfer_bytes, 16U);
}

TEST_F(SeparateMemory, ReportsTwoLiveBuffersOverOverlappingHostRanges) {
  Bytes host(3 * kBytes);
  EXPECT_CL(clReleaseMemObject(
      clCreateBuffer(context, CL_MEM_USE_HOST_PTR, host.size(), host.data(), nullptr)));
  new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data() + kBytes);
  new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data());
  EXPECT_THAT(broken_rules(), IsEmpty());
  new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data() + 2 * kBytes - 1);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::overlapping_host_ranges));
}

TEST_F(SeparateMemory, RefusesACommandOfTwoGibibytes) {
  constexpr std::size_t kHuge = std::size_t{1} << 31;
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, 0, kHuge, nullptr, &status);
  if (status == CL_INVALID_BUFFER_SIZE) GTEST_SKIP() << "PoCL allows no buffer of 2 GiB here";
  own(buffer, clReleaseMemObject);
  char byte = 0;
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, &byte, 1, 0, kHuge, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kHuge, &byte, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::huge_command, Rule::huge_command));
}

TEST_F(SeparateMemory, AReleasedBufferLivesUntilItsCommandsHaveRun) {
  std::atomic<bool> destroyed = false;
  const Bytes source = counting();
  cl_mem buffer = clCreateBuffer(context, 0, kBytes, nullptr, nullptr);
  const auto note = [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  EXPECT_CL(clSetMemObjectDestructorCallback(buffer, note, &destroyed));
  write(queue, buffer, source);
  EXPECT_CL(clReleaseMemObject(buffer));
  wait_until_idle();
  EXPECT_FALSE(destroyed);
  EXPECT_CL(clFinish(queue));
  wait_until_idle();
  EXPECT_TRUE(destroyed);
}

TEST_F(SeparateMemory, CanAnswerTheHostPointerWithJunk) {
  cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR);
  for (const bool junk : {false, true}) {
    set(&Settings::junk_host_pointer, junk);
    void* pointer = nullptr;
    EXPECT_CL(clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof(pointer), &pointer, nullptr));
    EXPECT_EQ(pointer != nullptr, junk);
  }
}

TEST_F(SeparateMemory, FillsAndCopiesOnlyWhatIsAsked) {
  cl_mem buffer = buffer_of(Bytes(12, 0));
  const std::array<std::uint8_t, 2> pattern{7, 8};
  EXPECT_CL(clEnqueueFillBuffer(queue, buffer, pattern.data(), 2, 2, 6, 0, nullptr, nullptr));
  EXPECT_CL(clEnqueueCopyBuffer(queue, buffer, buffer, 3, 9, 2, 0, nullptr, nullptr));
  EXPECT_THAT(read(queue, buffer, 12), ElementsAre(0, 0, 7, 8, 7, 8, 7, 8, 0, 8, 7, 0));

  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, pattern.data(), 2, 1, 6, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 3, 4, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 9, 4, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(SeparateMemory, HonoursTheHostAccessFlags) {
  cl_mem buffer = new_buffer(CL_MEM_HOST_WRITE_ONLY);
  char byte = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(map(buffer, CL_MAP_READ), nullptr);
  EXPECT_CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr));
}

using Triple = std::array<std::size_t, 3>;

TEST_F(SeparateMemory, MovesRectangles) {
  cl_mem buffer = buffer_of(Bytes(12, 0));
  const Bytes source = counting(9);
  const Triple corner{0, 0, 0};
  const Triple inner{1, 1, 0};
  const Triple right{3, 1, 0};
  const Triple square{2, 2, 1};
  const Triple column{1, 2, 1};
  EXPECT_CL(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, corner.data(), inner.data(),
                                     square.data(), 4, 0, 3, 0, source.data(), 0, nullptr,
                                     nullptr));
  EXPECT_CL(clEnqueueCopyBufferRect(queue, buffer, buffer, corner.data(), right.data(),
                                    column.data(), 4, 0, 4, 0, 0, nullptr, nullptr));
  EXPECT_THAT(read(queue, buffer, 12), ElementsAre(5, 6, 0, 0, 8, 9, 0, 5, 0, 0, 0, 8));

  Bytes result(2);
  const auto read_rect = [&](const Triple& region) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, right.data(), corner.data(),
                                   region.data(), 4, 0, 0, 0, result.data(), 0, nullptr, nullptr);
  };
  EXPECT_CL(read_rect(column));
  EXPECT_THAT(result, ElementsAre(5, 8));
  EXPECT_EQ(read_rect(square), CL_INVALID_VALUE) << "one byte past the end";
}

class Images : public RawOpenCl {
 protected:
  cl_mem new_image(cl_mem_flags flags) {
    const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = whole[0];
    shape.image_height = whole[1];
    return own(clCreateImage(context, flags, &format, &shape, nullptr, nullptr),
               clReleaseMemObject);
  }

  const Triple corner{0, 0, 0};
  const Triple whole{3, 2, 1};
};

TEST_F(Images, AKernelSeesWhatWasWrittenAndFilled) {
  cl_mem image = new_image(CL_MEM_READ_ONLY);
  const Bytes padded = counting(8);
  const cl_uint4 colour{{99, 0, 0, 0}};
  EXPECT_CL(clEnqueueWriteImage(queue, image, CL_FALSE, corner.data(), whole.data(), 4, 0,
                                padded.data(), 0, nullptr, nullptr));
  EXPECT_CL(clEnqueueFillImage(queue, image, &colour, Triple{1, 1, 0}.data(),
                               Triple{1, 1, 1}.data(), 0, nullptr, nullptr));
  cl_mem buffer = new_buffer(0, 6);
  cl_kernel kernel = new_kernel(R"(
      kernel void flatten(read_only image2d_t image, global uchar* out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        out[at.y * 3 + at.x] = read_imageui(image, at).x;
      })",
                                "flatten");
  EXPECT_CL(clSetKernelArg(kernel, 0, sizeof(image), &image));
  EXPECT_CL(clSetKernelArg(kernel, 1, sizeof(buffer), &buffer));
  EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, whole.data(), nullptr, 0, nullptr,
                                   nullptr));
  EXPECT_THAT(read(queue, buffer, 6), ElementsAre(1, 2, 3, 5, 99, 7));
}

TEST_F(Images, PixelsSurviveEveryKindOfCopy) {
  cl_mem first = new_image(0);
  cl_mem second = new_image(0);
  cl_mem buffer = new_buffer(0, 6);
  EXPECT_CL(clEnqueueCopyBufferToImage(queue, buffer_of(counting(7)), first, 1, corner.data(),
                                       whole.data(), 0, nullptr, nullptr));
  EXPECT_CL(clEnqueueCopyImage(queue, first, second, corner.data(), corner.data(), whole.data(), 0,
                               nullptr, nullptr));
  EXPECT_CL(clEnqueueCopyImageToBuffer(queue, second, buffer, corner.data(), whole.data(), 0, 0,
                                       nullptr, nullptr));
  EXPECT_THAT(read(queue, buffer, 6), ElementsAre(2, 3, 4, 5, 6, 7));
  Bytes padded(7, 0);
  EXPECT_CL(clEnqueueReadImage(queue, second, CL_TRUE, corner.data(), whole.data(), 4, 0,
                               padded.data(), 0, nullptr, nullptr));
  EXPECT_THAT(padded, ElementsAre(2, 3, 4, 0, 5, 6, 7));
}

TEST_F(Images, AMapHasAPitchOfItsOwn) {
  cl_mem image = new_image(0);
  EXPECT_CL(clEnqueueCopyBufferToImage(queue, buffer_of(counting(6)), image, 0, corner.data(),
                                       whole.data(), 0, nullptr, nullptr));
  std::size_t pitch = 0;
  auto* mapped = static_cast<std::uint8_t*>(
      clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, corner.data(), whole.data(), &pitch,
                        nullptr, 0, nullptr, nullptr, nullptr));
  EXPECT_EQ(mapped[whole[0]], kPoisonValue);
  EXPECT_EQ(mapped[pitch], 4);
  unmap(image, mapped);
}

}  // namespace
}  // namespace clferry::strict
