/** @file
 * CAL_EXT_COUNTERS: how busy a context kept the device. Valid C89 and C++98. */

#ifndef __CAL_EXT_COUNTER_H__
#define __CAL_EXT_COUNTER_H__

#include "cal.h"
#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALcountertypeEnum {
  /** The share of the time, 0 to 1, in which none of the context's kernels ran: from the begin to
   * the end, or to when the last kernel launched between them finished if that is later. */
  CAL_COUNTER_IDLE = 0,
  /** OpenCL cannot measure this. Programs exit if they cannot create it, so it can be created,
   * begun and ended, but reading it gives zero and CAL_RESULT_NOT_SUPPORTED. */
  CAL_COUNTER_INPUT_CACHE_HIT_RATE = 1
} CALcountertype;

typedef CALuint CALcounter;

/** "calCtxCreateCounter" */
typedef CALresult(CALAPIENTRYP PFNCALCTXCREATECOUNTER)(CALcounter* counter, CALcontext ctx,
                                                       CALcountertype type);
/** "calCtxDestroyCounter" */
typedef CALresult(CALAPIENTRYP PFNCALCTXDESTROYCOUNTER)(CALcontext ctx, CALcounter counter);
/** "calCtxBeginCounter": CAL_RESULT_ALREADY if it is running. */
typedef CALresult(CALAPIENTRYP PFNCALCTXBEGINCOUNTER)(CALcontext ctx, CALcounter counter);
/** "calCtxEndCounter": CAL_RESULT_ERROR if it is not running. */
typedef CALresult(CALAPIENTRYP PFNCALCTXENDCOUNTER)(CALcontext ctx, CALcounter counter);
/** "calCtxGetCounter": call it after the end. It waits for the kernels that were counted. */
typedef CALresult(CALAPIENTRYP PFNCALCTXGETCOUNTER)(CALfloat* result, CALcontext ctx,
                                                    CALcounter counter);

#ifdef __cplusplus
}
#endif

#endif
