// The CUDA runtime as a baseline, where the toolkit was found at build time.

#include "harness/link.hpp"

#include <stdexcept>

#ifdef CLFERRY_BENCH_HAS_CUDA

#include <cuda_runtime_api.h>

#include <future>
#include <vector>

namespace clferry::bench {
namespace {

void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// The CUDA device with the OpenCL device's name.
int ordinal_of(const DeviceInfo& device) {
  // Asking starts the CUDA driver, which is slow and of no use here.
  if (device.vendor.find("NVIDIA") == std::string::npos) {
    throw std::runtime_error("the device is not NVIDIA's");
  }
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count));
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties = {};
    check_cuda(cudaGetDeviceProperties(&properties, ordinal));
    if (device.name == properties.name) return ordinal;
  }
  throw std::runtime_error("no CUDA device is named " + device.name);
}

std::shared_ptr<std::byte> allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes));
  return {static_cast<std::byte*>(memory), cudaFree};
}

std::shared_ptr<CUstream_st> create_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

class CudaLink final : public Link {
 public:
  CudaLink(int ordinal, std::span<const std::byte> data) : ordinal_(ordinal) {
    check_cuda(cudaSetDevice(ordinal));
    inbox_ = allocate_on_device(data.size());
    outbox_ = allocate_on_device(data.size());
    up_ = create_stream();
    down_ = create_stream();
    check_cuda(cudaMemset(inbox_.get(), 0, data.size()));
    check_cuda(cudaMemcpy(outbox_.get(), data.data(), data.size(), cudaMemcpyHostToDevice));
    check_cuda(cudaDeviceSynchronize());
  }

  void upload(std::size_t position, std::span<const std::byte> source) override {
    check_cuda(
        cudaMemcpy(inbox_.get() + position, source.data(), source.size(), cudaMemcpyHostToDevice));
    // From ordinary memory cudaMemcpy returns once the bytes are staged.
    check_cuda(cudaStreamSynchronize(nullptr));
  }

  void download(std::span<std::byte> destination, std::size_t position) override {
    check_cuda(cudaMemcpy(destination.data(), outbox_.get() + position, destination.size(),
                          cudaMemcpyDeviceToHost));
  }

  void exchange(std::span<std::byte> destination, std::size_t position,
                std::span<const std::byte> source, bool pinned) override {
    const auto send = [&] {
      check_cuda(cudaSetDevice(ordinal_));
      check_cuda(cudaMemcpyAsync(inbox_.get() + position, source.data(), source.size(),
                                 cudaMemcpyHostToDevice, up_.get()));
    };
    std::future<void> sent;
    if (pinned) {
      send();
    } else {
      sent = std::async(std::launch::async, send);
    }
    check_cuda(cudaMemcpyAsync(destination.data(), outbox_.get() + position, destination.size(),
                               cudaMemcpyDeviceToHost, down_.get()));
    if (sent.valid()) sent.get();
    check_cuda(cudaDeviceSynchronize());
  }

#if CUDART_VERSION >= 13000
  std::function<void()> batch_upload(std::span<const std::size_t> positions,
                                     std::size_t piece_bytes,
                                     std::span<const std::byte> source) override {
    std::vector<void*> to;
    std::vector<const void*> from;
    for (const std::size_t position : positions) {
      to.push_back(inbox_.get() + position);
      from.push_back(&source[position]);
    }
    return [this, to, from, sizes = std::vector(to.size(), piece_bytes)] {
      cudaMemcpyAttributes attributes = {};
      attributes.srcAccessOrder = cudaMemcpySrcAccessOrderAny;
      std::size_t first = 0;
      check_cuda(cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), sizes.size(),
                                      &attributes, &first, 1, up_.get()));
      check_cuda(cudaStreamSynchronize(up_.get()));
    };
  }
#endif

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, bytes));
    return {static_cast<std::byte*>(memory), cudaFreeHost};
  }

  void collect(std::span<std::byte> destination, std::size_t position) override {
    check_cuda(cudaMemcpy(destination.data(), inbox_.get() + position, destination.size(),
                          cudaMemcpyDeviceToHost));
    check_cuda(cudaMemset(inbox_.get() + position, 0, destination.size()));
    check_cuda(cudaDeviceSynchronize());
  }

 private:
  int ordinal_;
  std::shared_ptr<std::byte> inbox_;
  std::shared_ptr<std::byte> outbox_;
  std::shared_ptr<CUstream_st> up_;
  std::shared_ptr<CUstream_st> down_;
};

}  // namespace

bool cuda_has_batches() { return CUDART_VERSION >= 13000; }

std::string cuda_obstacle(const DeviceInfo& device) {
  try {
    ordinal_of(device);
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::unique_ptr<Link> make_cuda_link(const DeviceInfo& device, std::span<const std::byte> data) {
  return std::make_unique<CudaLink>(ordinal_of(device), data);
}

}  // namespace clferry::bench

#else

namespace clferry::bench {

bool cuda_has_batches() { return false; }

std::string cuda_obstacle(const DeviceInfo& /*device*/) { return "built without the CUDA toolkit"; }

std::unique_ptr<Link> make_cuda_link(const DeviceInfo& device,
                                     std::span<const std::byte> /*data*/) {
  throw std::logic_error(cuda_obstacle(device));
}

}  // namespace clferry::bench

#endif
