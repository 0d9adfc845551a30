// Starting and stopping, devices, handles and extensions.

#include "fixture.hpp"

#include <functional>
#include <thread>

namespace clferry::cal::test {
namespace {

using CalLibrary = CalTest;

TEST_F(CalLibrary, StartsAndStopsAnyNumberOfTimes) {
  EXPECT_EQ(calInit(), CAL_RESULT_ALREADY);
  const Surface surface = make(Kind::local, 64, 1);
  const CALcontext old_context = context;
  ok(calShutdown());
  EXPECT_THAT(calShutdown(), Refused(CAL_RESULT_NOT_INITIALIZED, "calInit"));

  start();
  make(Kind::local, 64, 1);
  EXPECT_EQ(calCtxFlush(old_context), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calResFree(surface.res), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalLibrary, ReportsAVersionThatOldProgramsAccept) {
  for (const auto get_version : {calGetVersion, calclGetVersion}) {
    CALuint major = 0, minor = 0, build = 0;
    ok(get_version(&major, &minor, &build));
    EXPECT_EQ(major, 1U);
    EXPECT_EQ(minor, 4U);
    EXPECT_GT(build, 900U);
  }
}

TEST_F(CalLibrary, NamesASettingThatCannotBeRead) {
  ok(calShutdown());
  {
    const ScopedVariable limit("CLFERRY_CAL_PINNED_LIMIT", "plenty");
    EXPECT_THAT(calInit(), Refused(CAL_RESULT_ERROR, "CLFERRY_CAL_PINNED_LIMIT"));
  }
  const ScopedVariable choice("CLFERRY_DEVICE", "no such card");
  EXPECT_THAT(calInit(), Refused(CAL_RESULT_ERROR, "no such card"));
}

TEST_F(CalLibrary, DescribesTheRealDeviceAsACypress) {
  cl_device_id id = nullptr;
  ok(extension<PFNCALCTXGETOPENCL>(CAL_EXT_OPENCL, "calCtxGetOpenCL")(nullptr, &id, nullptr,
                                                                      context));
  cl_ulong memory_bytes = 0;
  cl_uint units = 0;
  ASSERT_EQ(
      clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory_bytes, &memory_bytes, nullptr),
      CL_SUCCESS);
  ASSERT_EQ(clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr),
            CL_SUCCESS);

  CALdeviceattribs attribs = {};
  attribs.struct_size = sizeof attribs;
  ok(calDeviceGetAttribs(&attribs, 0));
  EXPECT_EQ(attribs.target, CAL_TARGET_CYPRESS);
  EXPECT_EQ(attribs.localRAM, memory_bytes >> 20);
  // AMD's drivers count the compute units of RDNA, which is gfx1010 and up, in pairs.
  std::array<char, 256> chip = {};
  ASSERT_EQ(clGetDeviceInfo(id, CL_DEVICE_NAME, chip.size(), chip.data(), nullptr), CL_SUCCESS);
  EXPECT_EQ(attribs.numberOfSIMD, std::string(chip.data()).starts_with("gfx1") ? 2 * units : units);
  EXPECT_EQ(attribs.wavefrontSize, 64U);
  EXPECT_EQ(attribs.pitch_alignment, 64U);
  EXPECT_EQ(attribs.surface_alignment, 256U);
  EXPECT_STRNE(attribs.boardName, "");

  CALuint count = 0;
  CALdeviceinfo info = {};
  ok(calDeviceGetCount(&count));
  EXPECT_THAT(calDeviceGetInfo(&info, count), Refused(CAL_RESULT_ERROR, "no device"));
  EXPECT_EQ(calDeviceGetAttribs(&attribs, count), CAL_RESULT_ERROR);
}

TEST_F(CalLibrary, WritesNoBytePastAnyGenerationOfAStruct) {
  constexpr CALuint kUntouched = 0xEEEEEEEE;
  const auto check = [&](CALuint size, std::size_t ours, const auto& fill) {
    Words words(128, kUntouched);
    words[0] = size;
    ok(fill(words.data()));
    EXPECT_EQ(words[0], size);
    for (std::size_t i = 1; i < words.size(); ++i) {
      EXPECT_EQ(words[i] == kUntouched, 4 * i >= std::min<std::size_t>(size, ours))
          << "size " << size << ", word " << i;
    }
  };
  for (const CALuint size : {68, 80, 88, 112, 256, 400}) {
    check(size, 256, [](void* memory) {
      return calDeviceGetAttribs(static_cast<CALdeviceattribs*>(memory), 0);
    });
  }
  for (const CALuint size : {16, 72, 100}) {
    check(size, 72, [&](void* memory) {
      return calDeviceGetStatus(static_cast<CALdevicestatus*>(memory), device);
    });
  }
  CALdevicestatus unset = {};
  EXPECT_THAT(calDeviceGetStatus(&unset, device),
              Refused(CAL_RESULT_INVALID_PARAMETER, "struct_size"));
}

TEST_F(CalLibrary, StatusFollowsAllocations) {
  const auto status = [&] {
    CALdevicestatus now = {};
    now.struct_size = sizeof now;
    ok(calDeviceGetStatus(&now, device));
    return now;
  };
  const CALdevicestatus before = status();
  make(Kind::local, 1024, 512);
  make(Kind::remote, 1024, 256);
  EXPECT_EQ(status().availLocalRAM, before.availLocalRAM - 2);
  EXPECT_EQ(status().availCachedRemoteRAM, before.availCachedRemoteRAM - 1);
}

TEST_F(CalLibrary, ClosingADeviceEndsWhatWasMadeOnIt) {
  CALdevice again = 1;
  EXPECT_THAT(calDeviceOpen(&again, 0), Refused(CAL_RESULT_ERROR, "open already"));
  EXPECT_EQ(again, 0U);

  const Words data = pattern(1024 * 256, 1);
  const Surface destination = make(Kind::created, 1024, 256);
  copy(make_with(data, Kind::local, 1024, 256), destination);
  ok(calDeviceClose(device));
  EXPECT_EQ(destination.peek(), data);
  EXPECT_EQ(calCtxDestroy(context), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calResFree(destination.res), CAL_RESULT_BAD_HANDLE);
  ok(calDeviceOpen(&again, 0));
}

/// Every call that takes handles, with `h` for all of them.
std::vector<std::function<CALresult()>> calls_with_handle(CALuint h) {
  static CALuint out;
  static void* pointer;
  static CALdevicestatus status;
  static CALfuncInfo info;
  static CALdomain domain;
  static CALprogramGrid grid;
  static CALprogramGridArray grids = {&grid, 1, 0};
  return {
      [=] { return calDeviceGetStatus(&status, h); },
      [=] { return calDeviceClose(h); },
      [=] { return calResAllocLocal1D(&out, h, 1, CAL_FORMAT_INT_1, 0); },
      [=] { return calResAllocLocal2D(&out, h, 1, 1, CAL_FORMAT_INT_1, 0); },
      [=]() mutable { return calResAllocRemote1D(&out, &h, 1, 1, CAL_FORMAT_INT_1, 0); },
      [=]() mutable { return calResAllocRemote2D(&out, &h, 1, 1, 1, CAL_FORMAT_INT_1, 0); },
      [=] { return calResFree(h); },
      [=] { return calResMap(&pointer, &out, h, 0); },
      [=] { return calResUnmap(h); },
      [=] { return calCtxCreate(&out, h); },
      [=] { return calCtxDestroy(h); },
      [=] { return calCtxGetMem(&out, h, h); },
      [=] { return calCtxReleaseMem(h, h); },
      [=] { return calCtxSetMem(h, h, h); },
      [=] { return calCtxRunProgram(&out, h, h, &domain); },
      [=] { return calCtxRunProgramGrid(&out, h, &grid); },
      [=] { return calCtxRunProgramGridArray(&out, h, &grids); },
      [=] { return calCtxIsEventDone(h, h); },
      [=] { return calCtxFlush(h); },
      [=] { return calMemCopy(&out, h, h, h, 0); },
      [=] { return calModuleLoad(&out, h, nullptr); },
      [=] { return calModuleUnload(h, h); },
      [=] { return calModuleGetEntry(&out, h, h, "main"); },
      [=] { return calModuleGetName(&out, h, h, "i0"); },
      [=] { return calModuleGetFuncInfo(&info, h, h, h); },
  };
}

TEST_F(CalLibrary, RefusesHandlesThatAreInventedOrOfAnotherKind) {
  for (const CALuint handle : {0U, 1U, 0xFFFFFFFFU, make(Kind::remote, 1, 1).mem}) {
    for (const auto& call : calls_with_handle(handle)) {
      EXPECT_THAT(call(), Refused(CAL_RESULT_BAD_HANDLE, std::to_string(handle).c_str()));
    }
  }
}

TEST_F(CalLibrary, RefusesEveryCallAfterShutdown) {
  ok(calShutdown());
  for (const auto& call : calls_with_handle(context)) EXPECT_EQ(call(), CAL_RESULT_NOT_INITIALIZED);
  CALuint count = 7;
  EXPECT_EQ(calDeviceGetCount(&count), CAL_RESULT_NOT_INITIALIZED);
  EXPECT_EQ(count, 0U);
}

TEST_F(CalLibrary, RefusesNullPointers) {
  const Surface surface = make(Kind::remote, 64, 1);
  CALuint out = 0;
  void* pointer = nullptr;
  CALimage image = nullptr;
  for (const CALresult result :
       {calGetVersion(&out, nullptr, &out),
        calDeviceGetCount(nullptr),
        calDeviceGetInfo(nullptr, 0),
        calDeviceGetAttribs(nullptr, 0),
        calDeviceGetStatus(nullptr, device),
        calDeviceOpen(nullptr, 0),
        calResAllocLocal2D(nullptr, device, 1, 1, CAL_FORMAT_INT_1, 0),
        calResAllocRemote1D(&out, nullptr, 1, 1, CAL_FORMAT_INT_1, 0),
        create_2d()(&out, device, nullptr, 64, 1, CAL_FORMAT_INT_1, 256, 0),
        calResMap(nullptr, &out, surface.res, 0),
        calResMap(&pointer, nullptr, surface.res, 0),
        calCtxCreate(nullptr, device),
        calCtxGetMem(nullptr, context, surface.res),
        calMemCopy(nullptr, context, surface.mem, surface.mem, 0),
        calCtxRunProgram(&out, context, 1, nullptr),
        calCtxRunProgramGrid(&out, context, nullptr),
        calCtxRunProgramGridArray(&out, context, nullptr),
        calImageRead(&image, nullptr, 1),
        calImageFree(nullptr),
        calModuleLoad(&out, context, nullptr),
        calModuleGetEntry(&out, context, 1, nullptr),
        calModuleGetName(&out, context, 1, nullptr),
        calModuleGetFuncInfo(nullptr, context, 1, 1),
        calExtGetVersion(nullptr, &out, CAL_EXT_COUNTERS),
        calExtGetProc(&pointer, CAL_EXT_COUNTERS, nullptr)}) {
    EXPECT_THAT(result, Refused(CAL_RESULT_INVALID_PARAMETER, "null"));
  }
}

TEST_F(CalLibrary, KeepsAnErrorForEachThread) {
  EXPECT_EQ(calResFree(111), CAL_RESULT_BAD_HANDLE);
  std::thread([] {
    EXPECT_THAT(calGetErrorString(), HasSubstr("111"));
    EXPECT_THAT(calResFree(222), Refused(CAL_RESULT_BAD_HANDLE, "calResFree: 222"));
  }).join();
  ok(calCtxFlush(context));
  EXPECT_THAT(calGetErrorString(), HasSubstr("111"));
}

TEST_F(CalLibrary, SaysWhichExtensionsItHas) {
  CALuint major = 0, minor = 0;
  CALextproc proc = nullptr;
  for (const CALuint id : {0x1004, 0x1005, 0x1006, 0x1007, 0x1008, 0x8009, 0x800B, 0xC1F0}) {
    EXPECT_EQ(calExtSupported(static_cast<CALextid>(id)), CAL_RESULT_OK) << id;
    ok(calExtGetVersion(&major, &minor, static_cast<CALextid>(id)));
    EXPECT_EQ(major, 1U);
  }
  for (const CALuint id : {0, 0x1001, 0x1002, 0x1003, 0x8008, 0x8011}) {
    EXPECT_EQ(calExtSupported(static_cast<CALextid>(id)), CAL_RESULT_NOT_SUPPORTED) << id;
    EXPECT_EQ(calExtGetVersion(&major, &minor, static_cast<CALextid>(id)),
              CAL_RESULT_NOT_SUPPORTED);
    EXPECT_EQ(calExtGetProc(&proc, static_cast<CALextid>(id), "calResCreate2D"),
              CAL_RESULT_NOT_SUPPORTED);
  }
  EXPECT_THAT(calExtGetProc(&proc, CAL_EXT_RES_CREATE, "calCtxResCreate"),
              Refused(CAL_RESULT_NOT_SUPPORTED, "it has: calResCreate2D"));
  EXPECT_EQ(calclExtSupported(CALCL_EXT_XXXX), CAL_RESULT_NOT_SUPPORTED);
  EXPECT_EQ(calclExtGetProc(&proc, CALCL_EXT_XXXX, "any"), CAL_RESULT_NOT_SUPPORTED);
}

}  // namespace
}  // namespace clferry::cal::test
