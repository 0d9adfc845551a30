// Decodes a video with FFmpeg, sharpens its frames in a FramePipeline, and writes them out raw.
// While the host decodes one frame and writes another, the device works on those between.

#include "decoder.hpp"

#include <clferry/clferry.hpp>
#include <support/command_line.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <system_error>
#include <utility>

namespace sharpen_video {
namespace {

// Adds a share of the difference from the four neighbours' mean. P010 has its 10 bits at the top.
constexpr std::string_view kSource = R"(
  kernel void sharpen(global const SAMPLE* in, global SAMPLE* out, uint pitch, int percent) {
    const size_t x = get_global_id(0), y = get_global_id(1), at = y * pitch + x;
    const int centre = in[at] >> SHIFT;
    const int around = (in[x > 0 ? at - 1 : at] >> SHIFT) +
                       (in[x + 1 < get_global_size(0) ? at + 1 : at] >> SHIFT) +
                       (in[y > 0 ? at - pitch : at] >> SHIFT) +
                       (in[y + 1 < get_global_size(1) ? at + pitch : at] >> SHIFT);
    const int sharp = clamp(centre + (4 * centre - around) * percent / 400, 0, WHITE);
    out[at] = in[at] + (sharp - centre) * (1 << SHIFT);
  })";

clferry::FramePipeline make_pipeline(const clferry::Engine& engine,
                                     const clferry::FrameShape& shape, unsigned percent) {
  const clferry::Kernel sharpen = engine.build(kSource, "sharpen",
                                               shape.format == clferry::PixelFormat::p010
                                                   ? "-DSAMPLE=ushort -DSHIFT=6 -DWHITE=1023"
                                                   : "-DSAMPLE=uchar -DSHIFT=0 -DWHITE=255");
  const auto compute = [=](const clferry::FrameStep& step) {
    const auto filter = [&](std::size_t index, unsigned amount) {
      const clferry::Plane in = step.input.plane(index);
      const clferry::PlaneShape plane = in.shape();
      return step.launch(sharpen, {plane.width_pixels * plane.channels, plane.height_pixels},
                         in.native(), step.output.plane(index).native(),
                         static_cast<cl_uint>(in.row_pitch_bytes() / plane.sample_bytes), amount);
    };
    // Colour passes through, since sharpening it would only add fringes.
    const cl_int status = filter(0, percent);
    return status == CL_SUCCESS ? filter(1, 0) : status;
  };
  return {engine, {.input = shape}, compute};
}

/// A file, or standard output for "-".
class Output {
 public:
  explicit Output(std::string path)
      : path_(std::move(path)), file_(path_ == "-" ? stdout : std::fopen(path_.c_str(), "wb")) {
    require(file_ != nullptr);
  }
  Output(const Output&) = delete;
  ~Output() {
    if (file_ != stdout) std::fclose(file_);
  }

  void write(std::span<const std::byte> bytes) {
    require(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size() &&
            std::fflush(file_) == 0);
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }

  std::string path_;
  std::FILE* file_;
};

/// A frame under way. The event comes last, so that it is dropped, and waited for, first.
struct Flight {
  Picture source;
  clferry::PinnedMemory result;
  clferry::Event done = {};
};

int run(clferry::support::Arguments arguments) {
  unsigned percent = 100;
  std::string selector;
  clferry::support::CommandLine line(
      "sharpen_video", "INPUT OUTPUT",
      "Sharpens a video on the device, and writes raw NV12 frames, or P010 if it has more than 8\n"
      "bits. Either file may be - for a pipe.");
  line.number("amount", "in percent; 0 passes the frames through", percent, 0, 1000);
  line.device(selector);
  const std::vector<std::string> paths = line.parse(arguments, 2, 2);
  if (std::error_code unknown;
      std::filesystem::equivalent(paths[0] == "-" ? "/dev/stdin" : paths[0], paths[1], unknown)) {
    throw clferry::support::UsageError("OUTPUT is the same file as INPUT, which it would destroy");
  }

  Decoder decoder(paths[0]);
  std::optional<Picture> picture = decoder.next();
  if (!picture) throw std::runtime_error(paths[0] + " has no frames");
  const clferry::FrameShape shape = picture->planes.shape;
  const clferry::Engine engine = clferry::Engine::open(selector);
  clferry::FramePipeline pipeline = make_pipeline(engine, shape, percent);
  Output output(paths[1]);

  std::deque<Flight> flights;
  std::size_t frames = 0;
  while (picture || !flights.empty()) {
    if (picture && flights.size() < 2 * pipeline.depth()) {
      Flight& flight = flights.emplace_back(
          Flight{std::move(*picture), engine.allocate_pinned(shape.packed_bytes())});
      flight.done = pipeline.submit(clferry::packed_frame(shape, flight.result.bytes()),
                                    flight.source.planes);
      picture = decoder.next();
    } else {
      flights.front().done.wait();
      output.write(flights.front().result.bytes());
      flights.pop_front();
      ++frames;
    }
  }
  if (decoder.damaged_packets() != 0) {
    fmt::print(stderr, "Damaged packets that were skipped: {}\n", decoder.damaged_packets());
  }
  fmt::print(stderr,
             "{} frames; FFmpeg reads them with -f rawvideo -pixel_format {} -video_size "
             "{}x{} -framerate {}\n",
             frames, shape.format == clferry::PixelFormat::p010 ? "p010" : "nv12",
             shape.width_pixels, shape.height_pixels, decoder.frame_rate());
  return 0;
}

}  // namespace
}  // namespace sharpen_video

int main(int argc, char** argv) {
  return clferry::support::run_program("sharpen_video", argc, argv, sharpen_video::run);
}
