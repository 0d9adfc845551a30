// peer: between two engines with a context each on one device, against pinned DMA both ways at
// once.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>

namespace clferry::bench {
namespace {

Comparison compare_peer(Workbench& workbench, std::size_t bytes) {
  const Engine& engine = workbench.engine();
  cl_device_id device = engine.device();
  cl_int status = CL_SUCCESS;
  const support::Owned<cl_context> context(
      clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
  support::check(status, "clCreateContext");
  const Engine other = Engine::attach(context.get(), device);
  const Buffer source = other.allocate(bytes);
  other.upload(source, workbench.host(Memory::ordinary).source.first(bytes)).wait();

  const auto run = [&engine, source, inbox = workbench.device().inbox](std::size_t /*sample*/) {
    engine.copy_peer(inbox, source).wait();
  };
  const auto check = [=, &workbench] { workbench.check_inbox(Api::clferry, 0, bytes); };
  return {.contenders = {{.name = "clferry", .run = run, .check = check},
                         copier(workbench, "duplex", Api::opencl, Memory::pinned, Direction::both,
                                bytes, 1)},
          .bytes = bytes};
}

void add_peer(Suite& suite) {
  if (suite.workbench().engine().info().queues == QueueMode::single)
    return Suite::skip("peer", "the device is kept to one queue, and two engines have two");
  const std::size_t bytes = suite.sizes({kGiB}).front();
  suite.add(case_name("peer", "one_device", bytes),
            [=, &workbench = suite.workbench()] { return compare_peer(workbench, bytes); });
}

const Family kPeer(add_peer);

}  // namespace
}  // namespace clferry::bench
