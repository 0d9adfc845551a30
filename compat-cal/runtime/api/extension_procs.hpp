#pragma once

// The functions that only calExtGetProc gives out. Their contracts are in the cal_ext headers.

#include "exports.hpp"

#include <CL/cl.h>

namespace clferry::cal {

CALresult CALAPIENTRY calResCreate2D(CALresource* res, CALdevice dev, CALvoid* mem, CALuint width,
                                     CALuint height, CALformat format, CALuint size, CALuint flags);
CALresult CALAPIENTRY calResCreate1D(CALresource* res, CALdevice dev, CALvoid* mem, CALuint width,
                                     CALformat format, CALuint size, CALuint flags);

/// AMD's private SYNC_OBJECT: blocks until all the events are done, and fails if any has.
CALresult CALAPIENTRY calCtxWaitForEvents(CALcontext ctx, CALevent* events, CALuint count,
                                          CALuint flags);

/// AMD's private MEMCOPY_RAW. Offsets and size are in bytes of the layout that calResMap shows.
CALresult CALAPIENTRY calMemCopyRaw(CALevent* event, CALcontext ctx, CALmem srcMem,
                                    CALuint srcOffset, CALmem dstMem, CALuint dstOffset,
                                    CALuint size, CALuint flags);

CALresult CALAPIENTRY calCtxRunProgramParams(CALevent* event, CALcontext ctx, CALfunc func,
                                             const CALdomain* domain, const CALdomainparam* params);

CALresult CALAPIENTRY calCtxSetSamplerParams(CALcontext ctx, CALname name,
                                             CALsamplerParameter param, CALvoid* vals);
CALresult CALAPIENTRY calCtxGetSamplerParams(CALcontext ctx, CALname name,
                                             CALsamplerParameter param, CALvoid* vals);

CALresult CALAPIENTRY calCtxCreateCounter(CALcounter* counter, CALcontext ctx, CALcountertype type);
CALresult CALAPIENTRY calCtxDestroyCounter(CALcontext ctx, CALcounter counter);
CALresult CALAPIENTRY calCtxBeginCounter(CALcontext ctx, CALcounter counter);
CALresult CALAPIENTRY calCtxEndCounter(CALcontext ctx, CALcounter counter);
CALresult CALAPIENTRY calCtxGetCounter(CALfloat* result, CALcontext ctx, CALcounter counter);

CALresult CALAPIENTRY calCtxGetOpenCL(cl_context* context, cl_device_id* device,
                                      cl_command_queue* queue, CALcontext ctx);
CALresult CALAPIENTRY calCtxLendMem(cl_mem* buffer, CALuint* pitch, CALcontext ctx, CALmem mem);
CALresult CALAPIENTRY calCtxReturnMem(CALevent* event, CALcontext ctx, CALmem mem);
CALresult CALAPIENTRY calModuleGetFuncInfoSized(CALfuncInfo* pInfo, CALuint size, CALcontext ctx,
                                                CALmodule module, CALfunc func);

}  // namespace clferry::cal
