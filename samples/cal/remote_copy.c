/* A remote resource is pinned host memory: map it, fill it, and copy it to the device. */

#include "sample.h"

enum { WIDTH = 1000, HEIGHT = 1000 };

int main(int argc, char** argv) {
  CALdevice device;
  CALcontext ctx;
  CALresource remote, local;
  CALmem remote_mem, local_mem;
  CALevent copied;
  CALvoid* mapped;
  CALuint pitch, x, y;

  refuse_arguments(argc, argv);
  CAL(calInit());
  CAL(calDeviceOpen(&device, 0));
  CAL(calCtxCreate(&ctx, device));
  CAL(calResAllocRemote2D(&remote, &device, 1, WIDTH, HEIGHT, CAL_FORMAT_UINT_1, 0));
  CAL(calResAllocLocal2D(&local, device, WIDTH, HEIGHT, CAL_FORMAT_UINT_1, 0));
  CAL(calCtxGetMem(&remote_mem, ctx, remote));
  CAL(calCtxGetMem(&local_mem, ctx, local));

  /* Rows are `pitch` elements apart, which here is more than their width. */
  CAL(calResMap(&mapped, &pitch, remote, 0));
  for (y = 0; y < HEIGHT; ++y) {
    for (x = 0; x < WIDTH; ++x) ((CALuint*)mapped)[y * pitch + x] = y * WIDTH + x;
  }
  CAL(calResUnmap(remote));

  CAL(calMemCopy(&copied, ctx, remote_mem, local_mem, 0));
  WAIT(ctx, copied);

  CAL(calResMap(&mapped, &pitch, local, 0));
  for (y = 0; y < HEIGHT; ++y) {
    for (x = 0; x < WIDTH; ++x)
      REQUIRE(((CALuint*)mapped)[y * pitch + x] == y * WIDTH + x, "a value is wrong");
  }
  CAL(calResUnmap(local));
  printf("Copied %d x %d values, with a pitch of %u, to the device.\n", WIDTH, HEIGHT, pitch);

  CAL(calCtxDestroy(ctx));
  CAL(calResFree(local));
  CAL(calResFree(remote));
  CAL(calDeviceClose(device));
  CAL(calShutdown());
  return 0;
}
