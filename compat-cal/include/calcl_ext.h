/** @file
 * The compiler's extension mechanism. It has no extensions: both functions answer
 * CAL_RESULT_NOT_SUPPORTED. Valid C89 and C++98. */

#ifndef __CALCL_EXT_H__
#define __CALCL_EXT_H__

#include "calcl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALCLextidEnum { CALCL_EXT_XXXX = 0x1001 } CALCLextid;
typedef void* CALCLextproc;

CALAPI CALresult CALAPIENTRY calclExtSupported(CALCLextid extid);
CALAPI CALresult CALAPIENTRY calclExtGetProc(CALCLextproc* proc, CALCLextid extid,
                                             const CALchar* procname);

#ifdef __cplusplus
}
#endif

#endif
