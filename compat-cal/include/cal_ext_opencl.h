/** @file
 * CAL_EXT_OPENCL, clferry's own extension: the OpenCL objects behind CAL's handles, so that a
 * program can move to OpenCL one piece at a time. Valid wherever CL/cl.h is.
 *
 * The functions come from calExtGetProc under the name that stands above each pointer type. No
 * handle that they give is retained for the caller.
 */

#ifndef __CAL_EXT_OPENCL_H__
#define __CAL_EXT_OPENCL_H__

#include "cal_ext.h"

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/** "calCtxGetOpenCL": the context, the device and an in-order queue of a CAL context, valid until
 * calDeviceClose. An output that is not wanted may be null. */
typedef CALresult(CALAPIENTRYP PFNCALCTXGETOPENCL)(cl_context* context, cl_device_id* device,
                                                   cl_command_queue* queue, CALcontext ctx);

/** "calCtxLendMem": waits for the commands that use a resource, and gives a buffer with its
 * contents and the distance between rows in elements (pitch may be null). For host memory the
 * buffer is a copy on the device. Until calCtxReturnMem the resource is OpenCL's: a copy, launch,
 * map or release of it is CAL_RESULT_BUSY. */
typedef CALresult(CALAPIENTRYP PFNCALCTXLENDMEM)(cl_mem* buffer, CALuint* pitch, CALcontext ctx,
                                                 CALmem mem);

/** "calCtxReturnMem": ends the loan, and returns at once. Later CAL commands and maps see what was
 * enqueued on the context's queue before this call; finish work on any other queue first. Host
 * memory is current when the event is done. */
typedef CALresult(CALAPIENTRYP PFNCALCTXRETURNMEM)(CALevent* event, CALcontext ctx, CALmem mem);

/** "calModuleGetFuncInfoSized": calModuleGetFuncInfo for the first size bytes of cal.h's struct. */
typedef CALresult(CALAPIENTRYP PFNCALMODULEGETFUNCINFOSIZED)(CALfuncInfo* pInfo, CALuint size,
                                                             CALcontext ctx, CALmodule module,
                                                             CALfunc func);

#ifdef __cplusplus
}
#endif

#endif
