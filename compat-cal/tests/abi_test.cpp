// Old binaries have these sizes, offsets and values compiled in.

#include <cal.h>
#include <cal_ext_counter.h>
#include <cal_ext_opencl.h>
#include <calcl_ext.h>

#include <gtest/gtest.h>

#include <cstddef>
#include <initializer_list>

namespace {

/// Something that the headers define, beside the number that it has to be.
struct Pinned {
  const char* name;
  std::size_t actual;
  std::size_t expected;
};

#define VALUE(name, expected) \
  Pinned { #name, name, expected }
#define SIZE(type, expected) \
  Pinned { "sizeof " #type, sizeof(type), expected }
#define FIELD(name, expected) \
  Pinned { #name, offsetof(Struct, name), expected }

void expect_pinned(std::initializer_list<Pinned> facts) {
  for (const Pinned& fact : facts) EXPECT_EQ(fact.actual, fact.expected) << fact.name;
}

// clang-format off
TEST(CalAbi, Scalars) {
  expect_pinned({
      SIZE(CALchar, 1), SIZE(CALbyte, 1), SIZE(CALubyte, 1), SIZE(CALshort, 2), SIZE(CALushort, 2),
      SIZE(CALint, 4), SIZE(CALuint, 4), SIZE(CALfloat, 4), SIZE(CALdevice, 4), SIZE(CALcontext, 4),
      SIZE(CALresource, 4), SIZE(CALmem, 4), SIZE(CALfunc, 4), SIZE(CALname, 4), SIZE(CALmodule, 4),
      SIZE(CALevent, 4), SIZE(CALcounter, 4), SIZE(CALresult, 4), SIZE(CALformat, 4),
      SIZE(CALboolean, 4), SIZE(CALint64, 8), SIZE(CALuint64, 8), SIZE(CALdouble, 8),
      SIZE(CALlong, sizeof(long)), SIZE(CALulong, sizeof(long)), SIZE(CALobject, sizeof(void*)),
      SIZE(CALimage, sizeof(void*)), SIZE(CALextproc, sizeof(void*)),
  });
}

TEST(CalAbi, Enumerations) {
  expect_pinned({
      VALUE(CAL_FALSE, 0), VALUE(CAL_TRUE, 1), VALUE(CAL_RESULT_OK, 0), VALUE(CAL_RESULT_ERROR, 1),
      VALUE(CAL_RESULT_INVALID_PARAMETER, 2), VALUE(CAL_RESULT_NOT_SUPPORTED, 3),
      VALUE(CAL_RESULT_ALREADY, 4), VALUE(CAL_RESULT_NOT_INITIALIZED, 5),
      VALUE(CAL_RESULT_BAD_HANDLE, 6), VALUE(CAL_RESULT_BAD_NAME_TYPE, 7),
      VALUE(CAL_RESULT_PENDING, 8), VALUE(CAL_RESULT_BUSY, 9), VALUE(CAL_RESULT_WARNING, 10),
      VALUE(CAL_RESALLOC_GLOBAL_BUFFER, 1), VALUE(CAL_RESALLOC_CACHEABLE, 2),
      VALUE(CAL_DIM_BUFFER, 0), VALUE(CAL_DIM_1D, 1), VALUE(CAL_DIM_2D, 2), VALUE(CAL_DIM_3D, 3),
      VALUE(CAL_DIM_CUBEMAP, 4), VALUE(CAL_DIM_FIRST, 0), VALUE(CAL_LANGUAGE_IL, 1),
      VALUE(CAL_PROGRAM_TYPE_PS, 0), VALUE(CAL_PROGRAM_TYPE_CS, 1), VALUE(CAL_DIM_2D_ARRAY, 7),
      VALUE(CAL_DIM_LAST, 7), VALUE(CAL_EVENT_INVALID, 0), VALUE(CAL_LANGUAGE_OPENCL_C, 0x434C),
  });
}

TEST(CalAbi, Formats) {
  expect_pinned({
      VALUE(CAL_FORMAT_UNORM_INT8_1, 0), VALUE(CAL_FORMAT_UBYTE_1, 0),
      VALUE(CAL_FORMAT_UNORM_INT8_2, 1), VALUE(CAL_FORMAT_UBYTE_2, 1),
      VALUE(CAL_FORMAT_UNORM_INT8_4, 2), VALUE(CAL_FORMAT_UBYTE_4, 2),
      VALUE(CAL_FORMAT_UNORM_INT16_1, 3), VALUE(CAL_FORMAT_USHORT_1, 3),
      VALUE(CAL_FORMAT_UNORM_INT16_2, 4), VALUE(CAL_FORMAT_USHORT_2, 4),
      VALUE(CAL_FORMAT_UNORM_INT16_4, 5), VALUE(CAL_FORMAT_USHORT_4, 5),
      VALUE(CAL_FORMAT_UNORM_INT32_4, 6), VALUE(CAL_FORMAT_UINT_4, 6),
      VALUE(CAL_FORMAT_SNORM_INT8_4, 7), VALUE(CAL_FORMAT_BYTE_4, 7),
      VALUE(CAL_FORMAT_SNORM_INT16_1, 8), VALUE(CAL_FORMAT_SHORT_1, 8),
      VALUE(CAL_FORMAT_SNORM_INT16_2, 9), VALUE(CAL_FORMAT_SHORT_2, 9),
      VALUE(CAL_FORMAT_SNORM_INT16_4, 10), VALUE(CAL_FORMAT_SHORT_4, 10),
      VALUE(CAL_FORMAT_FLOAT32_1, 11), VALUE(CAL_FORMAT_FLOAT_1, 11),
      VALUE(CAL_FORMAT_FLOAT32_2, 12), VALUE(CAL_FORMAT_FLOAT_2, 12),
      VALUE(CAL_FORMAT_FLOAT32_4, 13), VALUE(CAL_FORMAT_FLOAT_4, 13),
      VALUE(CAL_FORMAT_FLOAT64_1, 14), VALUE(CAL_FORMAT_DOUBLE_1, 14),
      VALUE(CAL_FORMAT_FLOAT64_2, 15), VALUE(CAL_FORMAT_DOUBLE_2, 15),
      VALUE(CAL_FORMAT_UNORM_INT32_1, 16), VALUE(CAL_FORMAT_UINT_1, 16),
      VALUE(CAL_FORMAT_UNORM_INT32_2, 17), VALUE(CAL_FORMAT_UINT_2, 17),
      VALUE(CAL_FORMAT_SNORM_INT8_1, 18), VALUE(CAL_FORMAT_BYTE_1, 18),
      VALUE(CAL_FORMAT_SNORM_INT8_2, 19), VALUE(CAL_FORMAT_BYTE_2, 19),
      VALUE(CAL_FORMAT_SNORM_INT32_1, 20), VALUE(CAL_FORMAT_INT_1, 20),
      VALUE(CAL_FORMAT_SNORM_INT32_2, 21), VALUE(CAL_FORMAT_INT_2, 21),
      VALUE(CAL_FORMAT_SNORM_INT32_4, 22), VALUE(CAL_FORMAT_INT_4, 22),
      VALUE(CAL_FORMAT_UNSIGNED_INT8_1, 23), VALUE(CAL_FORMAT_UNSIGNED_INT8_2, 24),
      VALUE(CAL_FORMAT_UNSIGNED_INT8_4, 25), VALUE(CAL_FORMAT_SIGNED_INT8_1, 26),
      VALUE(CAL_FORMAT_SIGNED_INT8_2, 27), VALUE(CAL_FORMAT_SIGNED_INT8_4, 28),
      VALUE(CAL_FORMAT_UNSIGNED_INT16_1, 29), VALUE(CAL_FORMAT_UNSIGNED_INT16_2, 30),
      VALUE(CAL_FORMAT_UNSIGNED_INT16_4, 31), VALUE(CAL_FORMAT_SIGNED_INT16_1, 32),
      VALUE(CAL_FORMAT_SIGNED_INT16_2, 33), VALUE(CAL_FORMAT_SIGNED_INT16_4, 34),
      VALUE(CAL_FORMAT_UNSIGNED_INT32_1, 35), VALUE(CAL_FORMAT_32BIT_TYPELESS, 35),
      VALUE(CAL_FORMAT_UNSIGNED_INT32_2, 36), VALUE(CAL_FORMAT_UNSIGNED_INT32_4, 37),
      VALUE(CAL_FORMAT_SIGNED_INT32_1, 38), VALUE(CAL_FORMAT_SIGNED_INT32_2, 39),
      VALUE(CAL_FORMAT_SIGNED_INT32_4, 40), VALUE(CAL_FORMAT_UNORM_SHORT_565, 41),
      VALUE(CAL_FORMAT_UNORM_SHORT_555, 42), VALUE(CAL_FORMAT_UNORM_INT10_3, 43),
      VALUE(CAL_FORMAT_FLOAT16_1, 44), VALUE(CAL_FORMAT_FLOAT16_2, 45),
      VALUE(CAL_FORMAT_FLOAT16_4, 46), VALUE(CAL_FORMAT_LAST, 46),
  });
}

TEST(CalAbi, Targets) {
  expect_pinned({
      VALUE(CAL_TARGET_600, 0), VALUE(CAL_TARGET_610, 1), VALUE(CAL_TARGET_630, 2),
      VALUE(CAL_TARGET_670, 3), VALUE(CAL_TARGET_7XX, 4), VALUE(CAL_TARGET_770, 5),
      VALUE(CAL_TARGET_710, 6), VALUE(CAL_TARGET_730, 7), VALUE(CAL_TARGET_CYPRESS, 8),
      VALUE(CAL_TARGET_JUNIPER, 9), VALUE(CAL_TARGET_REDWOOD, 10), VALUE(CAL_TARGET_CEDAR, 11),
      VALUE(CAL_TARGET_RESERVED0, 12), VALUE(CAL_TARGET_SUMO, 12), VALUE(CAL_TARGET_RESERVED1, 13),
      VALUE(CAL_TARGET_SUPERSUMO, 13), VALUE(CAL_TARGET_WRESTLER, 14), VALUE(CAL_TARGET_CAYMAN, 15),
      VALUE(CAL_TARGET_RESERVED2, 16), VALUE(CAL_TARGET_KAUAI, 16), VALUE(CAL_TARGET_BARTS, 17),
      VALUE(CAL_TARGET_TURKS, 18), VALUE(CAL_TARGET_CAICOS, 19), VALUE(CAL_TARGET_TAHITI, 20),
      VALUE(CAL_TARGET_PITCAIRN, 21), VALUE(CAL_TARGET_CAPEVERDE, 22),
      VALUE(CAL_TARGET_DEVASTATOR, 23), VALUE(CAL_TARGET_SCRAPPER, 24), VALUE(CAL_TARGET_TIRAN, 25),
      VALUE(CAL_TARGET_BONAIRE, 26),
  });
}

TEST(CalAbi, Extensions) {
  expect_pinned({
      VALUE(CAL_EXT_D3D9, 0x1001), VALUE(CAL_EXT_RESERVED, 0x1002), VALUE(CAL_EXT_D3D10, 0x1003),
      VALUE(CAL_EXT_COUNTERS, 0x1004), VALUE(CAL_EXT_DOMAIN_PARAMS, 0x1005),
      VALUE(CAL_EXT_RES_CREATE, 0x1006), VALUE(CAL_EXT_COMPUTE_SHADER, 0x1007),
      VALUE(CAL_EXT_SAMPLER_PARAM, 0x1008), VALUE(CAL_COUNTER_IDLE, 0),
      VALUE(CAL_COUNTER_INPUT_CACHE_HIT_RATE, 1), VALUE(CAL_SAMPLER_PARAM_FETCH4, 0),
      VALUE(CAL_SAMPLER_PARAM_DEFAULT, 0), VALUE(CAL_SAMPLER_PARAM_MIN_FILTER, 1),
      VALUE(CAL_SAMPLER_PARAM_MAG_FILTER, 2), VALUE(CAL_SAMPLER_PARAM_WRAP_S, 3),
      VALUE(CAL_SAMPLER_PARAM_WRAP_T, 4), VALUE(CAL_SAMPLER_PARAM_WRAP_R, 5),
      VALUE(CAL_SAMPLER_PARAM_BORDER_COLOR, 6), VALUE(CAL_SAMPLER_PARAM_LAST, 7),
      VALUE(CAL_SAMPLER_MIN_LINEAR, 0), VALUE(CAL_SAMPLER_MIN_NEAREST, 1),
      VALUE(CAL_SAMPLER_MIN_NEAREST_MIPMAP_NEAREST, 2),
      VALUE(CAL_SAMPLER_MIN_NEAREST_MIPMAP_LINEAR, 3),
      VALUE(CAL_SAMPLER_MIN_LINEAR_MIPMAP_NEAREST, 4),
      VALUE(CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR, 5), VALUE(reserved_min0, 6),
      VALUE(CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE, 7),
      VALUE(CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE_MIPMAP_NEAREST, 8), VALUE(reserved_min1, 9),
      VALUE(reserved_min2, 10), VALUE(CAL_SAMPLER_MAG_NEAREST, 0), VALUE(CAL_SAMPLER_MAG_LINEAR, 1),
      VALUE(reserved_mag0, 2), VALUE(reserved_mag1, 3),
      VALUE(CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE, 4), VALUE(CAL_SAMPLER_WRAP_REPEAT, 0),
      VALUE(CAL_SAMPLER_WRAP_MIRRORED_REPEAT, 1), VALUE(CAL_SAMPLER_WRAP_CLAMP_TO_EDGE, 2),
      VALUE(CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_EDGE_EXT, 3), VALUE(CAL_SAMPLER_WRAP_CLAMP, 4),
      VALUE(CAL_SAMPLER_WRAP_MIRROR_CLAMP_EXT, 5), VALUE(CAL_SAMPLER_WRAP_CLAMP_TO_BORDER, 6),
      VALUE(CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT, 7), VALUE(CAL_EXT_OPENCL, 0xC1F0),
      VALUE(CALCL_EXT_XXXX, 0x1001),
  });
}

TEST(CalAbi, CALdomain) {
  using Struct = CALdomain;
  expect_pinned({
      SIZE(CALdomainRec, 16), FIELD(x, 0), FIELD(y, 4), FIELD(width, 8), FIELD(height, 12),
  });
}

TEST(CalAbi, CALdomain3D) {
  using Struct = CALdomain3D;
  expect_pinned({
      SIZE(CALdomain3DRec, 12), FIELD(width, 0), FIELD(height, 4), FIELD(depth, 8),
  });
}

TEST(CalAbi, CALdeviceinfo) {
  using Struct = CALdeviceinfo;
  expect_pinned({
      SIZE(CALdeviceinfoRec, 16), FIELD(target, 0), FIELD(maxResource1DWidth, 4),
      FIELD(maxResource2DWidth, 8), FIELD(maxResource2DHeight, 12),
  });
}

TEST(CalAbi, CALprogramGrid) {
  using Struct = CALprogramGrid;
  expect_pinned({
      SIZE(CALprogramGridRec, 32), FIELD(func, 0), FIELD(gridBlock, 4), FIELD(gridSize, 16),
      FIELD(flags, 28),
  });
}

TEST(CalAbi, CALprogramGridArray) {
  using Struct = CALprogramGridArray;
  expect_pinned({
      SIZE(CALprogramGridArrayRec, sizeof(void*) + 8), FIELD(gridArray, 0),
      FIELD(num, sizeof(void*)), FIELD(flags, sizeof(void*) + 4),
  });
}

TEST(CalAbi, CALvec4f) {
  using Struct = CALvec4f;
  expect_pinned({
      SIZE(CALvec4fRec, 16), FIELD(x, 0), FIELD(y, 4), FIELD(z, 8), FIELD(w, 12),
  });
}

TEST(CalAbi, CALparam) {
  using Struct = CALparam;
  expect_pinned({
      SIZE(CALparamRec, 48), FIELD(ul, 0), FIELD(ll, 16), FIELD(lr, 32),
  });
}

TEST(CalAbi, CALdomainparam) {
  using Struct = CALdomainparam;
  expect_pinned({
      SIZE(CALdomainparamRec, 384), FIELD(param0, 0), FIELD(param1, 48), FIELD(param2, 96),
      FIELD(param3, 144), FIELD(param4, 192), FIELD(param5, 240), FIELD(param6, 288),
      FIELD(param7, 336),
  });
}

TEST(CalAbi, CALdeviceattribs) {
  using Struct = CALdeviceattribs;
  expect_pinned({
      SIZE(CALdeviceattribsRec, 256), FIELD(struct_size, 0), FIELD(target, 4), FIELD(localRAM, 8),
      FIELD(uncachedRemoteRAM, 12), FIELD(cachedRemoteRAM, 16), FIELD(engineClock, 20),
      FIELD(memoryClock, 24), FIELD(wavefrontSize, 28), FIELD(numberOfSIMD, 32),
      FIELD(doublePrecision, 36), FIELD(localDataShare, 40), FIELD(globalDataShare, 44),
      FIELD(globalGPR, 48), FIELD(computeShader, 52), FIELD(memExport, 56),
      FIELD(pitch_alignment, 60), FIELD(surface_alignment, 64), FIELD(numberOfUAVs, 68),
      FIELD(bUAVMemExport, 72), FIELD(b3dProgramGrid, 76), FIELD(numberOfShaderEngines, 80),
      FIELD(targetRevision, 84), FIELD(totalVisibleHeap, 88), FIELD(totalInvisibleHeap, 92),
      FIELD(totalDirectHeap, 96), FIELD(totalCoherentHeap, 100), FIELD(totalRemoteSharedHeap, 104),
      FIELD(totalCachedRemoteSharedHeap, 108), FIELD(pciTopologyInformation, 112),
      FIELD(boardName, 116), FIELD(vectorBufferInstructionAddr64, 244),
      FIELD(memRandomAccessTargetInstructions, 248), FIELD(asyncDispatchSupported, 252),
  });
}

TEST(CalAbi, CALdevicestatus) {
  using Struct = CALdevicestatus;
  expect_pinned({
      SIZE(CALdevicestatusRec, 72), FIELD(struct_size, 0), FIELD(availLocalRAM, 4),
      FIELD(availUncachedRemoteRAM, 8), FIELD(availCachedRemoteRAM, 12),
      FIELD(availVisibleHeap, 16), FIELD(availInvisibleHeap, 20), FIELD(availDirectHeap, 24),
      FIELD(availCoherentHeap, 28), FIELD(availRemoteSharedHeap, 32),
      FIELD(availCachedRemoteSharedHeap, 36), FIELD(largestBlockVisibleHeap, 40),
      FIELD(largestBlockInvisibleHeap, 44), FIELD(largestBlockRemoteHeap, 48),
      FIELD(largestBlockCachedRemoteHeap, 52), FIELD(largestBlockDirectHeap, 56),
      FIELD(largestBlockCoherentHeap, 60), FIELD(largestBlockRemoteSharedHeap, 64),
      FIELD(largestBlockCachedRemoteSharedHeap, 68),
  });
}

TEST(CalAbi, CALfuncInfo) {
  using Struct = CALfuncInfo;
  expect_pinned({
      SIZE(CALfuncInfoRec, 92), FIELD(maxScratchRegsNeeded, 0), FIELD(numSharedGPRUser, 4),
      FIELD(numSharedGPRTotal, 8), FIELD(eCsSetupMode, 12), FIELD(numThreadPerGroup, 16),
      FIELD(numThreadPerGroupX, 20), FIELD(numThreadPerGroupY, 24), FIELD(numThreadPerGroupZ, 28),
      FIELD(totalNumThreadGroup, 32), FIELD(numWavefrontPerSIMD, 36),
      FIELD(isMaxNumWavePerSIMD, 40), FIELD(setBufferForNumGroup, 44), FIELD(wavefrontSize, 48),
      FIELD(numGPRsAvailable, 52), FIELD(numGPRsUsed, 56), FIELD(LDSSizeAvailable, 60),
      FIELD(LDSSizeUsed, 64), FIELD(stackSizeAvailable, 68), FIELD(stackSizeUsed, 72),
      FIELD(numSGPRsAvailable, 76), FIELD(numSGPRsUsed, 80), FIELD(numVGPRsAvailable, 84),
      FIELD(numVGPRsUsed, 88),
  });
}
// clang-format on

}  // namespace
