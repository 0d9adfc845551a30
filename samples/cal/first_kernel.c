/* A first CAL kernel: compile IL, bind an input, a constant and an output, and run it on a domain.
 */

#include "sample.h"

enum { SIDE = 256 };

/* For each pixel, o0 = i0 * cb0[0].x. */
static const char kernel[] =
    "il_ps_2_0\n"
    "dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "dcl_cb cb0[1]\n"
    "dcl_output_generic o0\n"
    "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n"
    "mul_ieee o0, r0, cb0[0].x\n"
    "end\n";

static CALmodule load(CALcontext ctx, const char* source) {
  CALobject object;
  CALimage image;
  CALmodule module;
  CALCL(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS));
  CALCL(calclLink(&image, &object, 1));
  CAL(calModuleLoad(&module, ctx, image));
  CALCL(calclFreeImage(image));
  CALCL(calclFreeObject(object));
  return module;
}

static void bind(CALcontext ctx, CALmodule module, const char* text, CALresource resource) {
  CALname name;
  CALmem mem;
  CAL(calModuleGetName(&name, ctx, module, text));
  CAL(calCtxGetMem(&mem, ctx, resource));
  CAL(calCtxSetMem(ctx, name, mem));
}

/* The width is a multiple of 64, so the rows have no padding. */
static float* map(CALresource resource) {
  CALvoid* mapped;
  CALuint pitch;
  CAL(calResMap(&mapped, &pitch, resource, 0));
  return (float*)mapped;
}

int main(int argc, char** argv) {
  const CALdomain domain = {0, 0, SIDE, SIDE};
  CALdeviceattribs attribs;
  CALdevice device;
  CALcontext ctx;
  CALresource input, output, constants;
  CALmodule module;
  CALfunc entry;
  CALevent event;
  float* values;
  int i;

  refuse_arguments(argc, argv);
  CAL(calInit());
  attribs.struct_size = sizeof attribs;
  CAL(calDeviceGetAttribs(&attribs, 0));
  CAL(calDeviceOpen(&device, 0));
  CAL(calCtxCreate(&ctx, device));
  CAL(calResAllocLocal2D(&input, device, SIDE, SIDE, CAL_FORMAT_FLOAT_1, 0));
  CAL(calResAllocLocal2D(&output, device, SIDE, SIDE, CAL_FORMAT_FLOAT_1, 0));
  CAL(calResAllocRemote1D(&constants, &device, 1, 1, CAL_FORMAT_FLOAT_4, 0));

  values = map(input);
  for (i = 0; i < SIDE * SIDE; ++i) values[i] = (float)i;
  CAL(calResUnmap(input));
  map(constants)[0] = 0.5F;
  CAL(calResUnmap(constants));

  module = load(ctx, kernel);
  bind(ctx, module, "i0", input);
  bind(ctx, module, "cb0", constants);
  bind(ctx, module, "o0", output);
  CAL(calModuleGetEntry(&entry, ctx, module, "main"));
  CAL(calCtxRunProgram(&event, ctx, entry, &domain));
  WAIT(ctx, event);

  values = map(output);
  for (i = 0; i < SIDE * SIDE; ++i) REQUIRE(values[i] == (float)i / 2, "a value is wrong");
  CAL(calResUnmap(output));
  printf("An AMD IL kernel halved %d floats on %s.\n", SIDE * SIDE, attribs.boardName);

  /* This ends the context and the resources too. */
  CAL(calDeviceClose(device));
  CAL(calShutdown());
  return 0;
}
