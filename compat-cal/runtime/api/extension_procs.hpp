#pragma once

// The functions that only calExtGetProc gives out. cal_ext.h and its kin have their contracts.

#include "exports.hpp"

#include <CL/cl.h>

namespace clferry::cal {

CALresult calResCreate2D(CALresource* res, CALdevice dev, CALvoid* mem, CALuint width,
                         CALuint height, CALformat format, CALuint size, CALuint flags);
CALresult calResCreate1D(CALresource* res, CALdevice dev, CALvoid* mem, CALuint width,
                         CALformat format, CALuint size, CALuint flags);

/// AMD's private SYNC_OBJECT: blocks until all the events are done, and fails if any has.
CALresult calCtxWaitForEvents(CALcontext ctx, CALevent* events, CALuint count, CALuint flags);

/// AMD's private MEMCOPY_RAW. Offsets and size are in bytes of the layout that calResMap shows.
CALresult calMemCopyRaw(CALevent* event, CALcontext ctx, CALmem srcMem, CALuint srcOffset,
                        CALmem dstMem, CALuint dstOffset, CALuint size, CALuint flags);

CALresult calCtxRunProgramParams(CALevent* event, CALcontext ctx, CALfunc func,
                                 const CALdomain* domain, const CALdomainparam* params);

CALresult calCtxSetSamplerParams(CALcontext ctx, CALname name, CALsamplerParameter param,
                                 CALvoid* vals);
CALresult calCtxGetSamplerParams(CALcontext ctx, CALname name, CALsamplerParameter param,
                                 CALvoid* vals);

CALresult calCtxCreateCounter(CALcounter* counter, CALcontext ctx, CALcountertype type);
CALresult calCtxDestroyCounter(CALcontext ctx, CALcounter counter);
CALresult calCtxBeginCounter(CALcontext ctx, CALcounter counter);
CALresult calCtxEndCounter(CALcontext ctx, CALcounter counter);
CALresult calCtxGetCounter(CALfloat* result, CALcontext ctx, CALcounter counter);

CALresult calCtxGetOpenCL(cl_context* context, cl_device_id* device, cl_command_queue* queue,
                          CALcontext ctx);
CALresult calCtxLendMem(cl_mem* buffer, CALuint* pitch, CALcontext ctx, CALmem mem);
CALresult calCtxReturnMem(CALevent* event, CALcontext ctx, CALmem mem);
CALresult calModuleGetFuncInfoSized(CALfuncInfo* pInfo, CALuint size, CALcontext ctx,
                                    CALmodule module, CALfunc func);

}  // namespace clferry::cal
