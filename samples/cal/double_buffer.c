/* Double buffering. Each tile goes up, through a kernel and down. The two slots share no resource,
 * so one slot's copies overlap the other's kernel. Run it with CLFERRY_TRACE=trace.json to see. */

#include "sample.h"

enum { SIDE = 1024, TILES = 8, SLOTS = 2 };

/* For each pixel, o0 = i0 * i0, in integers. */
static const char kernel[] =
    "il_ps_2_0\n"
    "dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)_fmty(uint)_fmtz(uint)_fmtw(uint)\n"
    "dcl_output_generic o0\n"
    "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n"
    "umul o0, r0, r0\n"
    "end\n";

typedef struct {
  CALresource resource;
  CALmem mem;
} Surface;

typedef struct {
  Surface host_in, device_in, device_out, host_out;
} Slot;

static CALdevice device;
static CALcontext ctx;
static CALfunc entry;
static CALname input_name, output_name;

static Surface allocate(CALboolean on_host) {
  Surface surface;
  CAL(on_host ? calResAllocRemote2D(&surface.resource, &device, 1, SIDE, SIDE, CAL_FORMAT_UINT_1, 0)
              : calResAllocLocal2D(&surface.resource, device, SIDE, SIDE, CAL_FORMAT_UINT_1, 0));
  CAL(calCtxGetMem(&surface.mem, ctx, surface.resource));
  return surface;
}

static void load_kernel(void) {
  CALobject object;
  CALimage image;
  CALmodule module;
  CALCL(calclCompile(&object, CAL_LANGUAGE_IL, kernel, CAL_TARGET_CYPRESS));
  CALCL(calclLink(&image, &object, 1));
  CAL(calModuleLoad(&module, ctx, image));
  CALCL(calclFreeImage(image));
  CALCL(calclFreeObject(object));
  CAL(calModuleGetEntry(&entry, ctx, module, "main"));
  CAL(calModuleGetName(&input_name, ctx, module, "i0"));
  CAL(calModuleGetName(&output_name, ctx, module, "o0"));
}

/* Returns as soon as the three commands are queued. */
static void start_tile(const Slot* slot, CALuint tile) {
  const CALdomain domain = {0, 0, SIDE, SIDE};
  CALevent event;
  CALvoid* mapped;
  CALuint pitch, i;

  CAL(calResMap(&mapped, &pitch, slot->host_in.resource, 0));
  for (i = 0; i < SIDE * SIDE; ++i) ((CALuint*)mapped)[i] = tile + i;
  CAL(calResUnmap(slot->host_in.resource));

  CAL(calMemCopy(&event, ctx, slot->host_in.mem, slot->device_in.mem, 0));
  CAL(calCtxSetMem(ctx, input_name, slot->device_in.mem));
  CAL(calCtxSetMem(ctx, output_name, slot->device_out.mem));
  CAL(calCtxRunProgram(&event, ctx, entry, &domain));
  CAL(calMemCopy(&event, ctx, slot->device_out.mem, slot->host_out.mem, 0));
  CAL(calCtxFlush(ctx));
}

/* The map waits for this slot's download, and for nothing of the other slot's. */
static void finish_tile(const Slot* slot, CALuint tile) {
  CALvoid* mapped;
  CALuint pitch, i;
  CAL(calResMap(&mapped, &pitch, slot->host_out.resource, 0));
  for (i = 0; i < SIDE * SIDE; ++i)
    REQUIRE(((CALuint*)mapped)[i] == (tile + i) * (tile + i), "a value is wrong");
  CAL(calResUnmap(slot->host_out.resource));
}

int main(int argc, char** argv) {
  Slot slots[SLOTS];
  CALuint i;

  refuse_arguments(argc, argv);
  CAL(calInit());
  CAL(calDeviceOpen(&device, 0));
  CAL(calCtxCreate(&ctx, device));
  load_kernel();
  for (i = 0; i < SLOTS; ++i) {
    slots[i].host_in = allocate(CAL_TRUE);
    slots[i].device_in = allocate(CAL_FALSE);
    slots[i].device_out = allocate(CAL_FALSE);
    slots[i].host_out = allocate(CAL_TRUE);
  }

  for (i = 0; i < TILES + SLOTS; ++i) {
    if (i >= SLOTS) finish_tile(&slots[i % SLOTS], i - SLOTS);
    if (i < TILES) start_tile(&slots[i % SLOTS], i);
  }
  printf("Squared %d tiles of %d x %d values through %d slots.\n", TILES, SIDE, SIDE, SLOTS);

  CAL(calDeviceClose(device));
  CAL(calShutdown());
  return 0;
}
