/* What old sources do with the headers. It has to compile as C and as C++, in every dialect. */

#include <CAL/calcl.h>
#include <cal/cal_ext_counter.h>
#include "cal.h"
#include "calcl_ext.h"

/* Programs declare the private interface themselves. */
typedef enum { CAL_PRIVATE_EXT_SYNC_OBJECT = 0x8009 } calPrivateExtid;
typedef enum { CAL_WAIT_POLLING = 1 } CALwaitType;
typedef CALresult(CALAPIENTRYP PFNCALCTXWAITFOREVENTS)(CALcontext, CALevent*, CALuint, CALuint);

/* They name their pointers after the functions. */
PFNCALCTXWAITFOREVENTS calCtxWaitForEvents;
PFNCALRESCREATE2D calResCreate2D;
PFNCALCTXCREATECOUNTER calCtxCreateCounter;

/* They use the tags. */
struct CALdeviceattribsRec attribs;
enum CALtargetEnum target = CAL_TARGET_RESERVED0;
CALuint64 wide;

CALresult(CALAPIENTRY* func_info_pointer)(CALfuncInfo*, CALcontext, CALmodule,
                                          CALfunc) = calModuleGetFuncInfo;

CALresult func_info(CALfuncInfo* info) { return calModuleGetFuncInfo(info, 1, 2, 3); }
