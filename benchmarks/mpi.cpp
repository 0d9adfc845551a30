// mpi: one rank's device buffer to another's, against read, send, receive and write. It is the one
// family of clferry_bench_mpi, so that clferry_bench itself starts without MPI.
//
// Rank 0 measures, and tells rank 1 what to do for each sample.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <clferry/mpi.hpp>
#include <support/command_line.hpp>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <tuple>

namespace clferry::bench {
namespace {

constexpr int kSender = 0;
constexpr int kReceiver = 1;
constexpr int kOrderTag = 1;
constexpr int kDataTag = 2;

enum class Task : std::uint64_t { clferry, opencl, check, stop };

struct Order {
  Task task = Task::stop;
  std::uint64_t position = 0;
  std::uint64_t bytes = 0;
};

/// What went wrong, or nothing.
using Reply = std::array<char, 256>;

void do_receivers_part(Workbench& workbench, const Order& order) {
  const std::span host =
      workbench.host(Memory::ordinary).destination.subspan(order.position, order.bytes);
  if (order.task == Task::clferry) {
    mpi_receive(workbench.engine(), workbench.device().inbox.slice(order.position, order.bytes),
                {MPI_COMM_WORLD, kSender, kDataTag});
  } else if (order.task == Task::opencl) {
    MPI_Recv(host.data(), static_cast<int>(host.size()), MPI_BYTE, kSender, kDataTag,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    workbench.link(Api::opencl).upload(order.position, host);
  } else {
    workbench.link(Api::opencl).collect(host, order.position);
    Workbench::check_host(workbench.host(Memory::ordinary).destination, order.position,
                          order.bytes);
  }
}

void do_senders_part(Workbench& workbench, const Order& order) {
  const std::span host =
      workbench.host(Memory::ordinary).destination.subspan(order.position, order.bytes);
  if (order.task == Task::clferry) {
    mpi_send(workbench.engine(), workbench.device().outbox.slice(order.position, order.bytes),
             {MPI_COMM_WORLD, kReceiver, kDataTag});
  } else if (order.task == Task::opencl) {
    workbench.link(Api::opencl).download(host, order.position);
    MPI_Send(host.data(), static_cast<int>(host.size()), MPI_BYTE, kReceiver, kDataTag,
             MPI_COMM_WORLD);
  } else {
    blank(host);
  }
}

void serve(Workbench& workbench) {
  // Made now: a failure ends the job instead of leaving the sender waiting, and no sample pays.
  std::ignore = workbench.host(Memory::ordinary);
  std::ignore = workbench.device();
  for (;;) {
    Order order;
    MPI_Recv(&order, sizeof(order), MPI_BYTE, kSender, kOrderTag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    if (order.task == Task::stop) return;
    Reply reply = {};
    try {
      do_receivers_part(workbench, order);
    } catch (const std::exception& error) {
      std::string(error.what()).copy(reply.data(), reply.size() - 1);
    }
    MPI_Send(reply.data(), sizeof(reply), MPI_BYTE, kSender, kOrderTag, MPI_COMM_WORLD);
  }
}

void tell(const Order& order) {
  MPI_Send(&order, sizeof(order), MPI_BYTE, kReceiver, kOrderTag, MPI_COMM_WORLD);
}

/// Returns when both ranks are done.
void carry_out(Workbench& workbench, const Order& order) {
  tell(order);
  do_senders_part(workbench, order);
  Reply reply = {};
  MPI_Recv(reply.data(), sizeof(reply), MPI_BYTE, kReceiver, kOrderTag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  if (reply[0] != '\0') throw std::runtime_error(reply.data());
}

Comparison compare_transfers(Workbench& workbench, std::size_t bytes) {
  const auto contender = [&](const char* name, Task task) {
    return windowed(
        workbench, name, bytes, 1,
        [=, &workbench](std::size_t position) {
          carry_out(workbench, {task, position, bytes});
        },
        [&workbench](std::size_t position, std::size_t turn_bytes) {
          carry_out(workbench, {Task::check, position, turn_bytes});
        });
  };
  return {.contenders = {contender("clferry", Task::clferry), contender("opencl", Task::opencl)},
          .bytes = bytes};
}

void add_mpi(Suite& suite) {
  int provided = 0;
  int ranks = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::atexit([] { MPI_Finalize(); });
  if (ranks != 2) {
    throw support::UsageError("these cases need two ranks: mpirun -n 2 clferry_bench_mpi");
  }
  Workbench& workbench = suite.workbench();
  if (rank == kReceiver) {
    serve(workbench);
    std::exit(EXIT_SUCCESS);
  }
  std::atexit([] { tell({}); });
  for (const std::size_t bytes : suite.sizes({16 * kMiB, 256 * kMiB})) {
    suite.add(case_name("mpi", "device_to_device", bytes),
              [=, &workbench] { return compare_transfers(workbench, bytes); });
  }
}

const Family kMpi(add_mpi);

}  // namespace
}  // namespace clferry::bench
