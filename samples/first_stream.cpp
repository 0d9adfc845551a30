// The smallest useful program: a copy to the device and back, then a stream through a kernel.

#include <clferry/clferry.hpp>

#include <cstdio>
#include <vector>

namespace {

bool holds_multiple(const std::vector<float>& out, const std::vector<float>& in, float factor) {
  for (std::size_t index = 0; index < in.size(); ++index) {
    if (out[index] != factor * in[index]) {
      std::fprintf(stderr, "first_stream: value %zu is wrong\n", index);
      return false;
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::fprintf(stderr, "%s takes no arguments; CLFERRY_DEVICE chooses the device\n", argv[0]);
    return 2;
  }
  clferry::Engine engine = clferry::Engine::open();  // the best device, or CLFERRY_DEVICE
  std::vector<float> in(1 << 26), out(in.size());
  for (std::size_t index = 0; index < in.size(); ++index) in[index] = static_cast<float>(index + 1);

  // Copies take ordinary memory: any contiguous range of trivially copyable values.
  clferry::Buffer buffer = engine.allocate(in.size() * sizeof(float));
  clferry::Event sent = engine.upload(buffer, in);
  engine.download(out, buffer, {sent}).wait();
  if (!holds_multiple(out, in, 1)) return 1;

  // Upload, kernel and download overlap, chunk by chunk, whatever the size of the data.
  clferry::Kernel twice = engine.build(R"(
    kernel void twice(global const float* in, global float* out) {
      out[get_global_id(0)] = 2 * in[get_global_id(0)];
    })",
                                       "twice");
  const auto compute = [&](const clferry::Chunk& chunk) {
    return chunk.launch(twice, chunk.inputs[0], chunk.outputs[0]);
  };
  engine.stream({.inputs = {in}, .outputs = {out}}, compute).wait();
  if (!holds_multiple(out, in, 2)) return 1;

  std::printf("Doubled %zu values on %s\n", in.size(), engine.info().name.c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "first_stream: %s\n", error.what());
  return 1;
}
