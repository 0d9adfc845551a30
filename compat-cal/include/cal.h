/** @file
 * The CAL runtime interface, as clferry's libaticalrt.so provides it. Valid C89 and C++98.
 *
 * Every function may be called from any thread. One that fails writes zero to its output handles
 * and leaves a sentence for calGetErrorString. Outside calInit ... calShutdown the answer is
 * CAL_RESULT_NOT_INITIALIZED; a null pointer or unknown enumerator is CAL_RESULT_INVALID_PARAMETER,
 * and a stale, foreign or invented handle is CAL_RESULT_BAD_HANDLE unless a function says
 * otherwise.
 */

#ifndef __CAL_H__
#define __CAL_H__

#ifdef __cplusplus
#define CALAPI
extern "C" {
#else
#define CALAPI extern
#endif

#ifdef _WIN32
#define CALAPIENTRY __stdcall
#else
#define CALAPIENTRY
#endif

typedef void CALvoid;
typedef char CALchar;
typedef signed char CALbyte;
typedef unsigned char CALubyte;
typedef short CALshort;
typedef unsigned short CALushort;
typedef int CALint;
typedef unsigned int CALuint;
typedef float CALfloat;
typedef double CALdouble;
typedef long CALlong;
typedef unsigned long CALulong;

#ifdef __GNUC__
/* In C++98, GCC objects to long long in spite of __extension__. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
__extension__ typedef long long CALint64;
__extension__ typedef unsigned long long CALuint64;
#pragma GCC diagnostic pop
#else
typedef long long CALint64;
typedef unsigned long long CALuint64;
#endif

/** Handles. Zero is never a valid one. */
typedef CALuint CALdevice;
typedef CALuint CALcontext;
typedef CALuint CALresource;
typedef CALuint CALmem;
typedef CALuint CALfunc;
typedef CALuint CALname;
typedef CALuint CALmodule;
typedef CALuint CALevent;
typedef struct CALobjectRec* CALobject;
typedef struct CALimageRec* CALimage;

#define CAL_EVENT_INVALID 0
#define CAL_ASIC_INFO_MAX_LEN 128

typedef enum CALbooleanEnum { CAL_FALSE = 0, CAL_TRUE = 1 } CALboolean;

typedef enum CALresultEnum {
  CAL_RESULT_OK = 0,
  CAL_RESULT_ERROR = 1,
  CAL_RESULT_INVALID_PARAMETER = 2,
  CAL_RESULT_NOT_SUPPORTED = 3,
  CAL_RESULT_ALREADY = 4,
  CAL_RESULT_NOT_INITIALIZED = 5,
  CAL_RESULT_BAD_HANDLE = 6,
  CAL_RESULT_BAD_NAME_TYPE = 7,
  CAL_RESULT_PENDING = 8,
  CAL_RESULT_BUSY = 9,
  CAL_RESULT_WARNING = 10
} CALresult;

/** The layout of one element: channel type, then channel count. 32-bit channels reach kernels bit
 * for bit, whatever their type. */
typedef enum CALformatEnum {
  CAL_FORMAT_UNORM_INT8_1 = 0,
  CAL_FORMAT_UNORM_INT8_2 = 1,
  CAL_FORMAT_UNORM_INT8_4 = 2,
  CAL_FORMAT_UNORM_INT16_1 = 3,
  CAL_FORMAT_UNORM_INT16_2 = 4,
  CAL_FORMAT_UNORM_INT16_4 = 5,
  CAL_FORMAT_UNORM_INT32_4 = 6,
  CAL_FORMAT_SNORM_INT8_4 = 7,
  CAL_FORMAT_SNORM_INT16_1 = 8,
  CAL_FORMAT_SNORM_INT16_2 = 9,
  CAL_FORMAT_SNORM_INT16_4 = 10,
  CAL_FORMAT_FLOAT32_1 = 11,
  CAL_FORMAT_FLOAT32_2 = 12,
  CAL_FORMAT_FLOAT32_4 = 13,
  CAL_FORMAT_FLOAT64_1 = 14,
  CAL_FORMAT_FLOAT64_2 = 15,
  CAL_FORMAT_UNORM_INT32_1 = 16,
  CAL_FORMAT_UNORM_INT32_2 = 17,
  CAL_FORMAT_SNORM_INT8_1 = 18,
  CAL_FORMAT_SNORM_INT8_2 = 19,
  CAL_FORMAT_SNORM_INT32_1 = 20,
  CAL_FORMAT_SNORM_INT32_2 = 21,
  CAL_FORMAT_SNORM_INT32_4 = 22,
  CAL_FORMAT_UNSIGNED_INT8_1 = 23,
  CAL_FORMAT_UNSIGNED_INT8_2 = 24,
  CAL_FORMAT_UNSIGNED_INT8_4 = 25,
  CAL_FORMAT_SIGNED_INT8_1 = 26,
  CAL_FORMAT_SIGNED_INT8_2 = 27,
  CAL_FORMAT_SIGNED_INT8_4 = 28,
  CAL_FORMAT_UNSIGNED_INT16_1 = 29,
  CAL_FORMAT_UNSIGNED_INT16_2 = 30,
  CAL_FORMAT_UNSIGNED_INT16_4 = 31,
  CAL_FORMAT_SIGNED_INT16_1 = 32,
  CAL_FORMAT_SIGNED_INT16_2 = 33,
  CAL_FORMAT_SIGNED_INT16_4 = 34,
  CAL_FORMAT_UNSIGNED_INT32_1 = 35,
  CAL_FORMAT_UNSIGNED_INT32_2 = 36,
  CAL_FORMAT_UNSIGNED_INT32_4 = 37,
  CAL_FORMAT_SIGNED_INT32_1 = 38,
  CAL_FORMAT_SIGNED_INT32_2 = 39,
  CAL_FORMAT_SIGNED_INT32_4 = 40,
  CAL_FORMAT_UNORM_SHORT_565 = 41,
  CAL_FORMAT_UNORM_SHORT_555 = 42,
  CAL_FORMAT_UNORM_INT10_3 = 43,
  CAL_FORMAT_FLOAT16_1 = 44,
  CAL_FORMAT_FLOAT16_2 = 45,
  CAL_FORMAT_FLOAT16_4 = 46,
  CAL_FORMAT_LAST = CAL_FORMAT_FLOAT16_4,
  CAL_FORMAT_32BIT_TYPELESS = CAL_FORMAT_UNSIGNED_INT32_1,

  /** The spellings of the first releases. */
  CAL_FORMAT_UBYTE_1 = CAL_FORMAT_UNORM_INT8_1,
  CAL_FORMAT_UBYTE_2 = CAL_FORMAT_UNORM_INT8_2,
  CAL_FORMAT_UBYTE_4 = CAL_FORMAT_UNORM_INT8_4,
  CAL_FORMAT_USHORT_1 = CAL_FORMAT_UNORM_INT16_1,
  CAL_FORMAT_USHORT_2 = CAL_FORMAT_UNORM_INT16_2,
  CAL_FORMAT_USHORT_4 = CAL_FORMAT_UNORM_INT16_4,
  CAL_FORMAT_UINT_4 = CAL_FORMAT_UNORM_INT32_4,
  CAL_FORMAT_BYTE_4 = CAL_FORMAT_SNORM_INT8_4,
  CAL_FORMAT_SHORT_1 = CAL_FORMAT_SNORM_INT16_1,
  CAL_FORMAT_SHORT_2 = CAL_FORMAT_SNORM_INT16_2,
  CAL_FORMAT_SHORT_4 = CAL_FORMAT_SNORM_INT16_4,
  CAL_FORMAT_FLOAT_1 = CAL_FORMAT_FLOAT32_1,
  CAL_FORMAT_FLOAT_2 = CAL_FORMAT_FLOAT32_2,
  CAL_FORMAT_FLOAT_4 = CAL_FORMAT_FLOAT32_4,
  CAL_FORMAT_DOUBLE_1 = CAL_FORMAT_FLOAT64_1,
  CAL_FORMAT_DOUBLE_2 = CAL_FORMAT_FLOAT64_2,
  CAL_FORMAT_UINT_1 = CAL_FORMAT_UNORM_INT32_1,
  CAL_FORMAT_UINT_2 = CAL_FORMAT_UNORM_INT32_2,
  CAL_FORMAT_BYTE_1 = CAL_FORMAT_SNORM_INT8_1,
  CAL_FORMAT_BYTE_2 = CAL_FORMAT_SNORM_INT8_2,
  CAL_FORMAT_INT_1 = CAL_FORMAT_SNORM_INT32_1,
  CAL_FORMAT_INT_2 = CAL_FORMAT_SNORM_INT32_2,
  CAL_FORMAT_INT_4 = CAL_FORMAT_SNORM_INT32_4
} CALformat;

/** Chip families. Every device reports CAL_TARGET_CYPRESS; code compiled for any target runs. */
typedef enum CALtargetEnum {
  CAL_TARGET_600 = 0,
  CAL_TARGET_610 = 1,
  CAL_TARGET_630 = 2,
  CAL_TARGET_670 = 3,
  CAL_TARGET_7XX = 4,
  CAL_TARGET_770 = 5,
  CAL_TARGET_710 = 6,
  CAL_TARGET_730 = 7,
  CAL_TARGET_CYPRESS = 8,
  CAL_TARGET_JUNIPER = 9,
  CAL_TARGET_REDWOOD = 10,
  CAL_TARGET_CEDAR = 11,
  CAL_TARGET_SUMO = 12,
  CAL_TARGET_SUPERSUMO = 13,
  CAL_TARGET_WRESTLER = 14,
  CAL_TARGET_CAYMAN = 15,
  CAL_TARGET_KAUAI = 16,
  CAL_TARGET_BARTS = 17,
  CAL_TARGET_TURKS = 18,
  CAL_TARGET_CAICOS = 19,
  CAL_TARGET_TAHITI = 20,
  CAL_TARGET_PITCAIRN = 21,
  CAL_TARGET_CAPEVERDE = 22,
  CAL_TARGET_DEVASTATOR = 23,
  CAL_TARGET_SCRAPPER = 24,
  CAL_TARGET_TIRAN = 25,
  CAL_TARGET_BONAIRE = 26,
  CAL_TARGET_LAST = CAL_TARGET_BONAIRE,
  CAL_TARGET_RESERVED0 = CAL_TARGET_SUMO,
  CAL_TARGET_RESERVED1 = CAL_TARGET_SUPERSUMO,
  CAL_TARGET_RESERVED2 = CAL_TARGET_KAUAI
} CALtarget;

typedef enum CALresallocflagsEnum {
  CAL_RESALLOC_GLOBAL_BUFFER = 1, /**< Lifts the width limit of a 1D resource. */
  CAL_RESALLOC_CACHEABLE = 2      /**< Host memory is always cacheable here. */
} CALresallocflags;

typedef enum _CALdimensionEnum {
  CAL_DIM_BUFFER = 0,
  CAL_DIM_1D = 1,
  CAL_DIM_2D = 2,
  CAL_DIM_3D = 3,
  CAL_DIM_CUBEMAP = 4,
  CAL_DIM_1D_BUFFER = 5,
  CAL_DIM_1D_ARRAY = 6,
  CAL_DIM_2D_ARRAY = 7,
  CAL_DIM_FIRST = CAL_DIM_BUFFER,
  CAL_DIM_LAST = CAL_DIM_2D_ARRAY
} CALdimension;

/** A rectangle of pixels. */
typedef struct CALdomainRec {
  CALuint x;
  CALuint y;
  CALuint width;
  CALuint height;
} CALdomain;

typedef struct CALdomain3DRec {
  CALuint width;
  CALuint height;
  CALuint depth;
} CALdomain3D;

/** The largest resources, in elements. */
typedef struct CALdeviceinfoRec {
  CALtarget target;
  CALuint maxResource1DWidth;
  CALuint maxResource2DWidth;
  CALuint maxResource2DHeight;
} CALdeviceinfo;

/** Memory is in MiB and clocks in MHz. What OpenCL does not tell is zero. */
typedef struct CALdeviceattribsRec {
  CALuint struct_size; /**< Set by the caller; no byte past it is written. */
  CALtarget target;
  CALuint localRAM;
  CALuint uncachedRemoteRAM;
  CALuint cachedRemoteRAM;
  CALuint engineClock;
  CALuint memoryClock;
  CALuint wavefrontSize;
  CALuint numberOfSIMD; /**< Compute units. */
  CALboolean doublePrecision;
  CALboolean localDataShare;
  CALboolean globalDataShare;
  CALboolean globalGPR;
  CALboolean computeShader;
  CALboolean memExport;
  CALuint pitch_alignment;   /**< In elements: the rows of calResCreate2D. */
  CALuint surface_alignment; /**< In bytes: the address of calResCreate1D and 2D. */
  CALuint numberOfUAVs;
  CALboolean bUAVMemExport;
  CALboolean b3dProgramGrid;
  CALuint numberOfShaderEngines;
  CALuint targetRevision;
  CALuint totalVisibleHeap;
  CALuint totalInvisibleHeap;
  CALuint totalDirectHeap;
  CALuint totalCoherentHeap;
  CALuint totalRemoteSharedHeap;
  CALuint totalCachedRemoteSharedHeap;
  CALuint pciTopologyInformation;
  CALchar boardName[CAL_ASIC_INFO_MAX_LEN];
  CALboolean vectorBufferInstructionAddr64;
  CALboolean memRandomAccessTargetInstructions;
  CALboolean asyncDispatchSupported;
} CALdeviceattribs;

/** Memory that this process's resources have not taken, in MiB. */
typedef struct CALdevicestatusRec {
  CALuint struct_size; /**< Set by the caller; no byte past it is written. */
  CALuint availLocalRAM;
  CALuint availUncachedRemoteRAM;
  CALuint availCachedRemoteRAM;
  CALuint availVisibleHeap;
  CALuint availInvisibleHeap;
  CALuint availDirectHeap;
  CALuint availCoherentHeap;
  CALuint availRemoteSharedHeap;
  CALuint availCachedRemoteSharedHeap;
  CALuint largestBlockVisibleHeap;
  CALuint largestBlockInvisibleHeap;
  CALuint largestBlockRemoteHeap;
  CALuint largestBlockCachedRemoteHeap;
  CALuint largestBlockDirectHeap;
  CALuint largestBlockCoherentHeap;
  CALuint largestBlockRemoteSharedHeap;
  CALuint largestBlockCachedRemoteSharedHeap;
} CALdevicestatus;

/** What a kernel asks of the device. Figures about machine code, such as registers, are zero. */
typedef struct CALfuncInfoRec {
  CALuint maxScratchRegsNeeded;
  CALuint numSharedGPRUser;
  CALuint numSharedGPRTotal;
  CALboolean eCsSetupMode;
  CALuint numThreadPerGroup;
  CALuint numThreadPerGroupX;
  CALuint numThreadPerGroupY;
  CALuint numThreadPerGroupZ;
  CALuint totalNumThreadGroup;
  CALuint numWavefrontPerSIMD;
  CALboolean isMaxNumWavePerSIMD;
  CALboolean setBufferForNumGroup;
  CALuint wavefrontSize;
  CALuint numGPRsAvailable;
  CALuint numGPRsUsed;
  CALuint LDSSizeAvailable; /**< In bytes. */
  CALuint LDSSizeUsed;      /**< In bytes. */
  CALuint stackSizeAvailable;
  CALuint stackSizeUsed;
  CALuint numSGPRsAvailable;
  CALuint numSGPRsUsed;
  CALuint numVGPRsAvailable;
  CALuint numVGPRsUsed;
} CALfuncInfo;

/** One launch of a compute shader. */
typedef struct CALprogramGridRec {
  CALfunc func;
  CALdomain3D gridBlock; /**< Threads in a group. */
  CALdomain3D gridSize;  /**< Groups, not threads. */
  CALuint flags;
} CALprogramGrid;

typedef struct CALprogramGridArrayRec {
  CALprogramGrid* gridArray;
  CALuint num;
  CALuint flags;
} CALprogramGridArray;

/** @name The library */

/** CAL_RESULT_ALREADY the second time; CAL_RESULT_ERROR with no device or an unreadable setting. */
CALAPI CALresult CALAPIENTRY calInit(void);

/** Waits for all work and ends every handle. calInit may follow. */
CALAPI CALresult CALAPIENTRY calShutdown(void);

/** Needs no calInit. */
CALAPI CALresult CALAPIENTRY calGetVersion(CALuint* major, CALuint* minor, CALuint* imp);

/** The calling thread's latest error, or for a thread that has had none the process's. Never null;
 * valid until this thread's next error or next call of this function. */
CALAPI const CALchar* CALAPIENTRY calGetErrorString(void);

/** @name Devices
 * The GPUs, or where there is none the other OpenCL devices; with CLFERRY_DEVICE set,
 * those that it names. An ordinal past the count is CAL_RESULT_ERROR. */

CALAPI CALresult CALAPIENTRY calDeviceGetCount(CALuint* count);
CALAPI CALresult CALAPIENTRY calDeviceGetInfo(CALdeviceinfo* info, CALuint ordinal);
CALAPI CALresult CALAPIENTRY calDeviceGetAttribs(CALdeviceattribs* attribs, CALuint ordinal);
CALAPI CALresult CALAPIENTRY calDeviceGetStatus(CALdevicestatus* status, CALdevice device);

/** CAL_RESULT_ERROR if the device is open already. */
CALAPI CALresult CALAPIENTRY calDeviceOpen(CALdevice* dev, CALuint ordinal);

/** Waits for the device's work, and ends its contexts and resources. */
CALAPI CALresult CALAPIENTRY calDeviceClose(CALdevice dev);

/** @name Resources
 * Local ones are in the device's memory, remote ones in the host's. Sizes are in
 * elements, flags are CALresallocflags, and a new resource holds zeros. A size past CALdeviceinfo's
 * limits, or past the memory that is left, is CAL_RESULT_ERROR. */

CALAPI CALresult CALAPIENTRY calResAllocLocal2D(CALresource* res, CALdevice dev, CALuint width,
                                                CALuint height, CALformat format, CALuint flags);
CALAPI CALresult CALAPIENTRY calResAllocRemote2D(CALresource* res, CALdevice* dev,
                                                 CALuint deviceCount, CALuint width, CALuint height,
                                                 CALformat format, CALuint flags);
CALAPI CALresult CALAPIENTRY calResAllocLocal1D(CALresource* res, CALdevice dev, CALuint width,
                                                CALformat format, CALuint flags);
CALAPI CALresult CALAPIENTRY calResAllocRemote1D(CALresource* res, CALdevice* dev,
                                                 CALuint deviceCount, CALuint width,
                                                 CALformat format, CALuint flags);

/** Waits for the commands that use the resource. CAL_RESULT_BUSY while a context has a CALmem for
 * it. */
CALAPI CALresult CALAPIENTRY calResFree(CALresource res);

/** Waits for the commands that use the resource, and gives its contents with the distance between
 * rows in elements. A second map before calResUnmap is CAL_RESULT_ERROR. */
CALAPI CALresult CALAPIENTRY calResMap(CALvoid** pPtr, CALuint* pitch, CALresource res,
                                       CALuint flags);
CALAPI CALresult CALAPIENTRY calResUnmap(CALresource res);

/** @name Contexts
 * Commands behave as if they ran in order; those that share no written resource overlap.
 */

CALAPI CALresult CALAPIENTRY calCtxCreate(CALcontext* ctx, CALdevice dev);

/** Waits for the context's work, unloads its modules and releases its CALmems. */
CALAPI CALresult CALAPIENTRY calCtxDestroy(CALcontext ctx);

/** The handle by which a context's commands name a resource. */
CALAPI CALresult CALAPIENTRY calCtxGetMem(CALmem* mem, CALcontext ctx, CALresource res);
CALAPI CALresult CALAPIENTRY calCtxReleaseMem(CALcontext ctx, CALmem mem);

/** Binds memory to a name for the launches that follow; a mem of zero unbinds it. */
CALAPI CALresult CALAPIENTRY calCtxSetMem(CALcontext ctx, CALname name, CALmem mem);

/** Launches return at once. CAL_RESULT_ERROR if func is not loaded in this context, or if a name
 * that the kernel uses is unbound. */
CALAPI CALresult CALAPIENTRY calCtxRunProgram(CALevent* event, CALcontext ctx, CALfunc func,
                                              const CALdomain* domain);
CALAPI CALresult CALAPIENTRY calCtxRunProgramGrid(CALevent* event, CALcontext ctx,
                                                  CALprogramGrid* pProgramGrid);
CALAPI CALresult CALAPIENTRY calCtxRunProgramGridArray(CALevent* event, CALcontext ctx,
                                                       CALprogramGridArray* pGridArray);

/** CAL_RESULT_OK once the command has ended, and with it every earlier one of the context that
 * copies or uses host memory; CAL_RESULT_PENDING until then; CAL_RESULT_ERROR if it failed. Any
 * event of the context may be asked about, at any time. */
CALAPI CALresult CALAPIENTRY calCtxIsEventDone(CALcontext ctx, CALevent event);

/** Only checks the handle: commands reach the device without it. */
CALAPI CALresult CALAPIENTRY calCtxFlush(CALcontext ctx);

/** Copies all of the source to the destination's top left corner, and returns at once.
 * CAL_RESULT_ERROR if the formats differ, the destination is narrower or shorter, or a CALmem is
 * not this context's. */
CALAPI CALresult CALAPIENTRY calMemCopy(CALevent* event, CALcontext ctx, CALmem srcMem,
                                        CALmem dstMem, CALuint flags);

/** @name Images and modules */

/** Opens what calclImageWrite stored, in this release or an earlier one. Needs no calInit. */
CALAPI CALresult CALAPIENTRY calImageRead(CALimage* image, const CALvoid* buffer, CALuint size);

/** Frees an image from calImageRead or calclLink. Needs no calInit. */
CALAPI CALresult CALAPIENTRY calImageFree(CALimage image);

/** The image may be freed afterwards. */
CALAPI CALresult CALAPIENTRY calModuleLoad(CALmodule* module, CALcontext ctx, CALimage image);
CALAPI CALresult CALAPIENTRY calModuleUnload(CALcontext ctx, CALmodule module);

/** The entry of an IL kernel is "main". CAL_RESULT_ERROR if there is no such name. */
CALAPI CALresult CALAPIENTRY calModuleGetEntry(CALfunc* func, CALcontext ctx, CALmodule module,
                                               const CALchar* procName);

/** Names are "i0", "o0", "cb0", "g[]", "uav0" and so on. CAL_RESULT_ERROR if there is none such. */
CALAPI CALresult CALAPIENTRY calModuleGetName(CALname* name, CALcontext ctx, CALmodule module,
                                              const CALchar* varName);

/** CALfuncInfo grew over the releases and has no size field. So this symbol, which old binaries
 * call, fills only the 40 bytes that the oldest had. On Linux, a call compiled with this header
 * gets all of it, unless CLFERRY_CAL_NO_INLINE is defined. On Windows, use
 * calModuleGetFuncInfoSized. */
CALAPI CALresult CALAPIENTRY calModuleGetFuncInfo(CALfuncInfo* pInfo, CALcontext ctx,
                                                  CALmodule module, CALfunc func);

#if defined(__GNUC__) && defined(__ELF__) && !defined(CLFERRY_CAL_NO_INLINE)
typedef CALresult (*CALclferrySizedFuncInfo)(CALfuncInfo*, CALuint, CALcontext, CALmodule, CALfunc);
CALAPI CALresult calClferryGetProc(CALclferrySizedFuncInfo*, CALuint,
                                   const CALchar*) __asm__("calExtGetProc");

/* The names above are not part of the interface. This is only ever inlined: the function's address
 * is still the symbol's. 0xC1F0 is CAL_EXT_OPENCL. */
extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) CALresult calModuleGetFuncInfo(
    CALfuncInfo* pInfo, CALcontext ctx, CALmodule module, CALfunc func) {
  /* Through a pointer, because Clang does not inline a body that calls its own symbol. */
  CALresult (*volatile symbol)(CALfuncInfo*, CALcontext, CALmodule, CALfunc) = calModuleGetFuncInfo;
  CALclferrySizedFuncInfo sized;
  return calClferryGetProc(&sized, 0xC1F0, "calModuleGetFuncInfoSized") == CAL_RESULT_OK
             ? sized(pInfo, sizeof *pInfo, ctx, module, func)
             : symbol(pInfo, ctx, module, func);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
