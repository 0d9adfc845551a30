// user_memory.c on the C++ interface, which has no rule on address, width or total size.

#include <clferry/clferry.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <numeric>
#include <stdexcept>
#include <vector>

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::fprintf(stderr, "%s takes no arguments; CLFERRY_DEVICE chooses the device\n", argv[0]);
    return 2;
  }
  constexpr int kWidth = 640;
  constexpr int kHeight = 4096;

  const clferry::Engine engine = clferry::Engine::open();
  std::vector<float> values(kWidth * kHeight);
  const clferry::PinnedMemory pinned = engine.pin(values);  // Optional: it pays over many copies.
  const clferry::Buffer local = engine.allocate(values.size() * sizeof(float));

  std::iota(values.begin(), values.end(), 0.0F);
  engine.upload(local, values).wait();

  std::ranges::fill(values, 0.0F);
  engine.download(values, local).wait();

  for (int i = 0; i < kWidth * kHeight; ++i) {
    if (values[i] != static_cast<float>(i)) throw std::runtime_error("a value is wrong");
  }
  std::printf("%d x %d floats went to the device and came back.\n", kWidth, kHeight);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
