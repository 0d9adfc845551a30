// Ways of loading and leaving the CAL libraries that need a process of their own. Not linked to
// them. Usage: cal_process_probe LIBRARY_DIR MODE

#include "process_probe.hpp"

using namespace clferry::cal::probe;

namespace {

/// Leaves a launch in flight, from an image that one library made and the other freed.
void start_launch() {
  CALobject object = nullptr;
  CALimage image = nullptr;
  CALmodule module = 0;
  CALfunc func = 0;
  CALname name = 0;
  CL(calclCompile, &object, CAL_LANGUAGE_IL,
     "il_ps_2_0\ndcl_output_generic o0\nmov o0, r0.0000\nend\n", CAL_TARGET_770);
  CL(calclLink, &image, &object, 1);
  CL(calclFreeObject, object);
  RT(calModuleLoad, &module, program.context, image);
  RT(calImageFree, image);
  RT(calModuleGetEntry, &func, program.context, module, "main");
  RT(calModuleGetName, &name, program.context, module, "o0");
  RT(calCtxSetMem, program.context, name, program.mems[1]);
  const CALdomain domain = {0, 0, kSide, kSide};
  RT(calCtxRunProgram, &program.event, program.context, func, &domain);
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "usage: cal_process_probe LIBRARY_DIR MODE");
  const std::string folder = argv[1], mode = argv[2];
  runtime = load(folder, "aticalrt");
  program.start_copies();
  if (!run_mode_of_system(mode)) {
    compiler = load(folder, "aticalcl");
    start_launch();
    program.cleans_up = mode == "static";
  }
  if (mode == "unload") {
    unload(compiler);
    unload(runtime);
  }
  std::puts("main returns");
}
