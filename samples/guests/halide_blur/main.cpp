// Runs a Halide pipeline on clferry's context, queue and buffers. Halide gets no host pointer, so
// it cannot copy; MirroredBuffer copies once up and once down, however many passes there are.

#include <clferry/clferry.hpp>
#include <support/command_line.hpp>

#include <HalideRuntimeOpenCL.h>
#include <blur.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using Pixels = std::vector<std::uint8_t>;

/// Halide's `user_context`.
struct Lent {
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

void check_halide(int status, const char* call) {
  if (status != 0) throw std::runtime_error(fmt::format("{} failed with {}", call, status));
}

/// A `halide_buffer_t` over a `cl_mem`, which Halide neither retains nor frees.
class HalideView {
 public:
  HalideView(Lent& lent, const clferry::Buffer& buffer, int width, int height)
      : lent_(lent), dimensions_{{{0, width, 1}, {0, height, width}}} {
    view_.type = halide_type_of<std::uint8_t>();
    view_.dimensions = static_cast<int>(dimensions_.size());
    view_.dim = dimensions_.data();
    check_halide(halide_opencl_wrap_cl_mem(&lent_, &view_,
                                           reinterpret_cast<std::uintptr_t>(buffer.native())),
                 "halide_opencl_wrap_cl_mem");
  }
  HalideView(const HalideView&) = delete;
  ~HalideView() { halide_opencl_detach_cl_mem(&lent_, &view_); }

  [[nodiscard]] halide_buffer_t* get() { return &view_; }

 private:
  Lent& lent_;
  std::array<halide_dimension_t, 2> dimensions_;
  halide_buffer_t view_ = {};
};

Pixels blurred_on_host(const Pixels& in, int width, int height) {
  Pixels out(in.size());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      int sum = 0;
      for (const int row : {std::max(y - 1, 0), y, std::min(y + 1, height - 1)}) {
        for (const int column : {std::max(x - 1, 0), x, std::min(x + 1, width - 1)}) {
          sum += in[row * width + column];
        }
      }
      out[y * width + x] = static_cast<std::uint8_t>(sum / 9);
    }
  }
  return out;
}

/// Leaves the result in `image`.
void blur_on_device(const clferry::Engine& engine, Pixels& image, int width, int height,
                    unsigned passes) {
  clferry::MirroredBuffer mirror(engine, image);
  const clferry::Buffer scratch = engine.allocate(image.size());
  clferry::Event last;
  for (unsigned pass = 0; pass < passes; ++pass) {
    // Only the first of these calls finds the host side dirty.
    const clferry::Buffer picture = mirror.on_device(clferry::MapAccess::read_write);
    const auto one_pass = [=, context = engine.context()](cl_command_queue queue, cl_event*) {
      Lent lent{context, queue};
      HalideView in(lent, picture, width, height);
      HalideView out(lent, scratch, width, height);
      check_halide(blur(&lent, in.get(), out.get()), "the pipeline");
      check_halide(blur(&lent, out.get(), in.get()), "the pipeline");
      return CL_SUCCESS;
    };
    last = engine.enqueue(one_pass, {last});
  }
  // Halide keeps the programs that it has built for a context until it is told to let go.
  const clferry::Event released = engine.enqueue(
      [&](cl_command_queue queue, cl_event*) {
        Lent lent{engine.context(), queue};
        halide_device_release(&lent, halide_opencl_device_interface());
        return CL_SUCCESS;
      },
      {last});
  mirror.on_host(clferry::MapAccess::read, {released});
}

int run(clferry::support::Arguments arguments) {
  unsigned width = 1920;
  unsigned height = 1080;
  unsigned passes = 3;
  std::string selector;
  clferry::support::CommandLine line(
      "halide_blur", "",
      "Blurs a picture with a Halide pipeline on clferry's buffers, and checks the result.");
  line.number("width", "in pixels", width, 1, 1 << 15);
  line.number("height", "in pixels", height, 1, 1 << 15);
  line.number("passes", "each blurs twice: into a scratch buffer, and back", passes, 1, 1000);
  line.device(selector);
  line.parse(arguments);

  Pixels image(std::size_t{width} * height);
  for (std::uint32_t index = 0; index < image.size(); ++index) {
    image[index] = static_cast<std::uint8_t>(index * index * 2654435761U >> 24);
  }
  Pixels expected = image;
  for (unsigned count = 0; count < 2 * passes; ++count) {
    expected = blurred_on_host(expected, static_cast<int>(width), static_cast<int>(height));
  }

  const clferry::Engine engine = clferry::Engine::open(selector);
  blur_on_device(engine, image, static_cast<int>(width), static_cast<int>(height), passes);
  if (image != expected) throw std::runtime_error("the result differs from the host's");

  const clferry::Statistics::Bytes moved = engine.statistics().bytes;
  fmt::print("Blurred {} bytes {} times on {}; {} bytes were copied\n", image.size(), 2 * passes,
             engine.info().name, moved.pinned + moved.staged + moved.driver + moved.on_device);
  return 0;
}

}  // namespace

// These two replace the runtime's weak ones, which would make a context of their own. They need no
// lock, since the engine lends a queue to one callback at a time. At exit there is no user context.

extern "C" int halide_acquire_cl_context(void* user_context, cl_context* context,
                                         cl_command_queue* queue, bool /*create*/) {
  const Lent lent = user_context != nullptr ? *static_cast<Lent*>(user_context) : Lent{};
  *context = lent.context;
  *queue = lent.queue;
  return 0;
}

extern "C" int halide_release_cl_context(void* /*user_context*/) { return 0; }

int main(int argc, char** argv) {
  return clferry::support::run_program("halide_blur", argc, argv, run);
}
