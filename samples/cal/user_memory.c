/* calResCreate2D pins the program's own memory, so that copies need no map and no memcpy.
 * user_memory_ported.cpp is the same program without CAL. */

#include <string.h>

#include "cal_ext.h"
#include "sample.h"

/* The width must be a multiple of the device's pitch_alignment. */
enum { WIDTH = 640, HEIGHT = 4096, BYTES = WIDTH * HEIGHT * sizeof(float) };

int main(int argc, char** argv) {
  PFNCALRESCREATE2D calResCreate2D;
  CALdeviceattribs attribs;
  CALdevice device;
  CALcontext ctx;
  CALresource pinned, local;
  CALmem pinned_mem, local_mem;
  CALevent event;
  void* memory;
  float* values;
  int i;

  refuse_arguments(argc, argv);
  CAL(calInit());
  attribs.struct_size = sizeof attribs;
  CAL(calDeviceGetAttribs(&attribs, 0));
  CAL(calDeviceOpen(&device, 0));
  CAL(calCtxCreate(&ctx, device));
  CAL(calExtGetProc((CALextproc*)&calResCreate2D, CAL_EXT_RES_CREATE, "calResCreate2D"));

  /* The address must be a multiple of surface_alignment. */
  memory = malloc(BYTES + attribs.surface_alignment);
  REQUIRE(memory != NULL, "out of memory");
  values = (float*)(((size_t)memory / attribs.surface_alignment + 1) * attribs.surface_alignment);
  CAL(calResCreate2D(&pinned, device, values, WIDTH, HEIGHT, CAL_FORMAT_FLOAT_1, BYTES, 0));
  CAL(calResAllocLocal2D(&local, device, WIDTH, HEIGHT, CAL_FORMAT_FLOAT_1, 0));
  CAL(calCtxGetMem(&pinned_mem, ctx, pinned));
  CAL(calCtxGetMem(&local_mem, ctx, local));

  for (i = 0; i < WIDTH * HEIGHT; ++i) values[i] = (float)i;
  CAL(calMemCopy(&event, ctx, pinned_mem, local_mem, 0));
  WAIT(ctx, event);

  memset(values, 0, BYTES);
  CAL(calMemCopy(&event, ctx, local_mem, pinned_mem, 0));
  WAIT(ctx, event);

  for (i = 0; i < WIDTH * HEIGHT; ++i) REQUIRE(values[i] == (float)i, "a value is wrong");
  printf("%d x %d floats went to the device and came back.\n", WIDTH, HEIGHT);

  CAL(calCtxDestroy(ctx));
  CAL(calResFree(local));
  CAL(calResFree(pinned));
  free(memory);
  CAL(calDeviceClose(device));
  CAL(calShutdown());
  return 0;
}
