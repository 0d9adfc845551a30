// Making, mapping and freeing resources.

#include "fixture.hpp"

namespace clferry::cal::test {
namespace {

using CalResource = CalTest;

struct Mapped {
  void* memory = nullptr;
  CALuint pitch = 0;
};

Mapped map_once(CALresource resource) {
  Mapped mapped;
  ok(calResMap(&mapped.memory, &mapped.pitch, resource, 0));
  ok(calResUnmap(resource));
  return mapped;
}

TEST_F(CalResource, PitchIsTheWidthRoundedUpTo64Elements) {
  for (const Kind kind : {Kind::local, Kind::remote}) {
    for (const auto& [width, pitch] :
         std::map<CALuint, CALuint>{{1, 64}, {64, 64}, {65, 128}, {129, 192}}) {
      const Mapped mapped = map_once(make(kind, width, 3, kUint4).res);
      EXPECT_EQ(mapped.pitch, pitch);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(mapped.memory) % 256, 0U);
    }
  }
}

TEST_F(CalResource, StartsAsZerosEvenInReusedMemory) {
  for (const Kind kind : {Kind::local, Kind::remote, Kind::local, Kind::remote}) {
    const Surface surface = make(kind, 100, 10);
    EXPECT_EQ(surface.read(), Words(1000));
    surface.write(pattern(1000, 1));
    ok(calCtxReleaseMem(context, surface.mem));
    ok(calResFree(surface.res));
  }
}

TEST_F(CalResource, HostMemoryMapsToTheSamePointerEveryTime) {
  const Surface remote = make(Kind::remote, 64, 64);
  const void* const first = map_once(remote.res).memory;
  finish(copy(make(Kind::local, 64, 64), remote));
  EXPECT_EQ(map_once(remote.res).memory, first);

  const Surface created = make(Kind::created, 3, 1);
  EXPECT_EQ(map_once(created.res).memory, created.memory);
  EXPECT_EQ(map_once(created.res).pitch, 3U);
}

TEST_F(CalResource, ASecondMapIsRefusedAndLosesNothing) {
  for (const Kind kind : kKinds) {
    const Surface surface = make(kind, 1, 1);
    EXPECT_THAT(calResUnmap(surface.res), Refused(CAL_RESULT_ERROR, "not mapped"));
    Mapped first, second;
    ok(calResMap(&first.memory, &first.pitch, surface.res, 0));
    EXPECT_THAT(calResMap(&second.memory, &second.pitch, surface.res, 0),
                Refused(CAL_RESULT_ERROR, "calResUnmap"));
    EXPECT_EQ(second.memory, nullptr);
    *static_cast<std::uint32_t*>(first.memory) = 42;
    ok(calResUnmap(surface.res));
    EXPECT_EQ(surface.read(), Words{42});
  }
}

TEST_F(CalResource, IsBusyWhileAnyContextHoldsIt) {
  const Surface surface = make_with(Words{7}, Kind::local, 1, 1);
  CALcontext other = 0;
  CALmem other_mem = 0;
  ok(calCtxCreate(&other, device));
  ok(calCtxGetMem(&other_mem, other, surface.res));
  EXPECT_EQ(calCtxReleaseMem(context, other_mem), CAL_RESULT_BAD_HANDLE);
  ok(calCtxReleaseMem(context, surface.mem));
  EXPECT_THAT(calResFree(surface.res), Refused(CAL_RESULT_BUSY, "calCtxReleaseMem"));
  EXPECT_EQ(surface.read(), Words{7});
  ok(calCtxDestroy(other));
  ok(calResFree(surface.res));
  EXPECT_EQ(calResFree(surface.res), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalResource, FreeingWaitsForCopiesInFlight) {
  const Words data = pattern(1024 * 512, 2);
  const Surface source = make_with(data, Kind::local, 1024, 512);
  const Surface destination = make(Kind::created, 1024, 512);
  const CALevent event = copy(source, destination);
  for (const Surface& surface : {destination, source}) {
    ok(calCtxReleaseMem(context, surface.mem));
    ok(calResFree(surface.res));
    EXPECT_EQ(destination.peek(), data);
  }
  finish(event);
}

TEST_F(CalResource, RefusesShapesPastTheDevicesLimits) {
  CALdeviceinfo info = {};
  ok(calDeviceGetInfo(&info, 0));
  CALresource res = 0;
  const auto local = [&](CALuint width, CALuint height, CALuint format = CAL_FORMAT_UBYTE_1,
                         CALuint flags = 0) {
    return calResAllocLocal2D(&res, device, width, height, static_cast<CALformat>(format), flags);
  };
  ok(local(info.maxResource2DWidth, 1));
  ok(local(1, info.maxResource2DHeight));
  EXPECT_THAT(local(info.maxResource2DWidth + 1, 1), Refused(CAL_RESULT_ERROR, "width of 16385"));
  EXPECT_EQ(res, 0U);
  EXPECT_THAT(local(1, info.maxResource2DHeight + 1), Refused(CAL_RESULT_ERROR, "height of 16385"));
  EXPECT_THAT(local(0, 1), Refused(CAL_RESULT_INVALID_PARAMETER, "width is 0"));
  EXPECT_THAT(local(1, 0), Refused(CAL_RESULT_INVALID_PARAMETER, "height is 0"));
  EXPECT_THAT(local(1, 1, 47), Refused(CAL_RESULT_INVALID_PARAMETER, "47 is not a format"));
  EXPECT_THAT(local(1, 1, 0, 4), Refused(CAL_RESULT_INVALID_PARAMETER, "flags 0x4"));
  ok(local(1, 1, 0, CAL_RESALLOC_GLOBAL_BUFFER | CAL_RESALLOC_CACHEABLE));
  EXPECT_EQ(calResAllocRemote1D(&res, &device, 0, 1, CAL_FORMAT_INT_1, 0),
            CAL_RESULT_INVALID_PARAMETER);
}

TEST_F(CalResource, AGlobalBufferMayBeWiderThanATexture) {
  CALresource res = 0;
  EXPECT_THAT(calResAllocLocal1D(&res, device, 100000, CAL_FORMAT_INT_1, 0),
              Refused(CAL_RESULT_ERROR, "CAL_RESALLOC_GLOBAL_BUFFER"));
  ok(calResAllocLocal1D(&res, device, 100000, CAL_FORMAT_INT_1, CAL_RESALLOC_GLOBAL_BUFFER));
  EXPECT_EQ(map_once(res).pitch, 100032U);
  EXPECT_THAT(calResAllocRemote1D(&res, &device, 1, 0xFFFFFFFF, CAL_FORMAT_UBYTE_1,
                                  CAL_RESALLOC_GLOBAL_BUFFER),
              Refused(CAL_RESULT_ERROR, "4294967295"));
}

TEST_F(CalResource, CreatingNamesTheRuleAndTheRemedy) {
  char* const memory = static_cast<char*>(host_memory(1 << 16));
  CALresource res = 0;
  const auto create = [&](char* address, CALuint width, CALuint height, CALuint size) {
    return create_2d()(&res, device, address, width, height, CAL_FORMAT_FLOAT_1, size, 0);
  };
  EXPECT_THAT(create(memory + 16, 64, 2, 512),
              Refused(CAL_RESULT_INVALID_PARAMETER, "16 bytes past a multiple of 256"));
  EXPECT_THAT(create(memory, 100, 2, 800),
              Refused(CAL_RESULT_INVALID_PARAMETER, "next valid width is 128"));
  EXPECT_THAT(create(memory, 64, 2, 511), Refused(CAL_RESULT_INVALID_PARAMETER, "at least 512"));
  ok(create(memory, 100, 1, 400));
  ok(extension<PFNCALRESCREATE1D>(CAL_EXT_RES_CREATE, "calResCreate1D")(
      &res, device, memory + 512, 1, CAL_FORMAT_FLOAT_4, 16, 0));
  EXPECT_EQ(map_once(res).pitch, 1U);
}

TEST_F(CalResource, CreatingTakesASizeOfZeroForTheWholeLayout) {
  const auto create_1d = extension<PFNCALRESCREATE1D>(CAL_EXT_RES_CREATE, "calResCreate1D");
  Surface rows{.row_bytes = 1024, .element_bytes = 4, .height = 3, .memory = host_memory(3072)};
  ok(create_2d()(&rows.res, device, rows.memory, 256, 3, CAL_FORMAT_UINT_1, 0, 0));
  ok(calCtxGetMem(&rows.mem, context, rows.res));
  finish(copy(make_with(pattern(768, 1), Kind::local, 256, 3), rows));
  EXPECT_EQ(rows.peek(), pattern(768, 1));

  CALresource res = 0;
  ok(create_1d(&res, device, rows.memory, 256, CAL_FORMAT_UINT_1, 0, 0));
  EXPECT_THAT(create_2d()(&res, device, rows.memory, 16384, 16384, CAL_FORMAT_FLOAT_4, 0, 0),
              Refused(CAL_RESULT_INVALID_PARAMETER, "4294967296 bytes"));
}

TEST_F(CalResource, ThePinnedLimitIsOnTheSumAsInTheOldDriver) {
  ok(calShutdown());
  const ScopedVariable limit("CLFERRY_CAL_PINNED_LIMIT", "16M");
  start();
  char* const memory = static_cast<char*>(host_memory(32 << 20));
  CALresource res = 0;
  const auto create = [&](CALuint width, CALuint height, std::size_t offset = 0) {
    return create_2d()(&res, device, memory + offset, width, height, CAL_FORMAT_FLOAT_1, 21 << 20,
                       0);
  };
  for (const CALuint height : {4096, 4097}) {
    ok(create(640, height));
    ok(calResFree(res));
  }
  EXPECT_THAT(create(640, 8192), Refused(CAL_RESULT_ERROR, "CLFERRY_CAL_PINNED_LIMIT"));

  ok(create(1024, 2048));
  const CALresource half = res;
  ok(create(1024, 2048, 8 << 20));
  EXPECT_THAT(create(1, 1, 16 << 20), Refused(CAL_RESULT_ERROR, "16777216 are in use"));
  make(Kind::remote, 1024, 1024);
  ok(calResFree(half));
  ok(create(1, 1, 16 << 20));
}

}  // namespace
}  // namespace clferry::cal::test
