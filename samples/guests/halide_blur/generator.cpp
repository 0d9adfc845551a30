// Writes blur.o and blur.h: a 3 x 3 box blur for OpenCL, with Halide's runtime.

#include <Halide.h>

int main() {
  constexpr int kTilePixels = 8;
  const Halide::ImageParam input(Halide::UInt(8), 2, "input");
  const Halide::Var x("x");
  const Halide::Var y("y");
  const Halide::Var tile_x("tile_x");
  const Halide::Var tile_y("tile_y");

  Halide::Func wide("wide");
  Halide::Func across("across");
  Halide::Func blur("blur");
  wide(x, y) = Halide::cast<uint16_t>(Halide::BoundaryConditions::repeat_edge(input)(x, y));
  across(x, y) = wide(x - 1, y) + wide(x, y) + wide(x + 1, y);
  blur(x, y) = Halide::cast<uint8_t>((across(x, y - 1) + across(x, y) + across(x, y + 1)) / 9);
  blur.gpu_tile(x, y, tile_x, tile_y, kTilePixels, kTilePixels, Halide::TailStrategy::GuardWithIf);

  // The user context is how each call tells the runtime which OpenCL context and queue to use.
  const Halide::Target host = Halide::get_host_target();
  const Halide::Target target(host.os, host.arch, host.bits,
                              {Halide::Target::OpenCL, Halide::Target::UserContext});
  blur.compile_to_file("blur", {input}, "blur", target);
}
