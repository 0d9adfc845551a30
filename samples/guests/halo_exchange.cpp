// Heat spreads over a plate whose rows are shared among MPI ranks. Each rank keeps its rows on its
// device, with a halo row above and below that its neighbours refresh before every step.

#include <clferry/clferry.hpp>
#include <clferry/mpi.hpp>
#include <support/command_line.hpp>
#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace {

// Whole numbers, so that the result is exact. Beyond the plate's edges it is zero.
constexpr std::string_view kSource = R"(
  kernel void spread(global const uint* in, global uint* out, uint width) {
    const size_t x = get_global_id(0);
    const size_t at = (get_global_id(1) + 1) * width + x;
    const uint left = x > 0 ? in[at - 1] : 0;
    const uint right = x + 1 < width ? in[at + 1] : 0;
    out[at] = (4 * in[at] + left + right + in[at - width] + in[at + width]) / 8;
  })";

struct Plate {
  unsigned width = 1024;
  unsigned height = 1024;
  int ranks = 1;

  [[nodiscard]] std::size_t row_bytes() const { return width * sizeof(cl_uint); }
  [[nodiscard]] std::size_t first_row(int rank) const { return std::size_t{height} * rank / ranks; }
  [[nodiscard]] std::size_t rows(int rank) const { return first_row(rank + 1) - first_row(rank); }

  [[nodiscard]] clferry::MpiPeer peer(int rank) const {
    return {MPI_COMM_WORLD, rank >= 0 && rank < ranks ? rank : MPI_PROC_NULL};
  }

  [[nodiscard]] clferry::BufferView part(const clferry::Buffer& buffer, std::size_t first,
                                         std::size_t count) const {
    return buffer.slice(first * row_bytes(), count * row_bytes());
  }
};

/// This rank's rows at the start, between two halo rows of zeros.
clferry::Buffer initial_strip(const clferry::Engine& engine, const Plate& plate, int rank) {
  std::vector<cl_uint> cells((plate.rows(rank) + 2) * plate.width);
  for (std::size_t index = 0; index < plate.rows(rank) * plate.width; ++index) {
    const auto on_plate = static_cast<cl_uint>(plate.first_row(rank) * plate.width + index);
    cells[plate.width + index] = on_plate * 2654435761U >> 8;
  }
  clferry::Buffer strip = engine.allocate(cells.size() * sizeof(cl_uint));
  engine.upload(strip, cells).wait();
  return strip;
}

/// Returns this rank's rows after `steps`.
clferry::BufferView simulate(const clferry::Engine& engine, const Plate& plate, int rank,
                             unsigned steps) {
  const clferry::Kernel spread = engine.build(kSource, "spread");
  const std::size_t rows = plate.rows(rank);
  const clferry::MpiPeer above = plate.peer(rank - 1);
  const clferry::MpiPeer below = plate.peer(rank + 1);
  clferry::Buffer in = initial_strip(engine, plate, rank);
  clferry::Buffer out = initial_strip(engine, plate, rank);
  clferry::Event computed;
  for (unsigned step = 0; step < steps; ++step) {
    const auto row = [&](std::size_t index) { return plate.part(in, index, 1); };
    clferry::mpi_exchange(engine, row(0), above, row(rows), below, {computed});
    clferry::mpi_exchange(engine, row(rows + 1), below, row(1), above);
    computed = engine.enqueue([=](cl_command_queue queue, cl_event* last) {
      const std::array<std::size_t, 2> items = {plate.width, rows};
      clferry::support::set_arguments(spread.native(), in.native(), out.native(), plate.width);
      return clEnqueueNDRangeKernel(queue, spread.native(), 2, nullptr, items.data(), nullptr, 0,
                                    nullptr, last);
    });
    std::swap(in, out);
  }
  computed.wait();
  return plate.part(in, 1, rows);
}

/// For rank 0: gathers the plate on its device, and returns its FNV-1a hash, taken by the cell.
std::uint64_t gather_and_hash(const clferry::Engine& engine, const Plate& plate,
                              const clferry::BufferView& own) {
  const clferry::Buffer whole = engine.allocate(plate.height * plate.row_bytes());
  const clferry::Event copied = engine.copy(whole, own);
  for (int rank = 1; rank < plate.ranks; ++rank) {
    clferry::mpi_receive(engine, plate.part(whole, plate.first_row(rank), plate.rows(rank)),
                         plate.peer(rank), {copied});
  }
  std::vector<cl_uint> cells(whole.size() / sizeof(cl_uint));
  engine.download(cells, whole, {copied}).wait();
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const cl_uint cell : cells) hash = (hash ^ cell) * 0x100000001b3;
  return hash;
}

int run(clferry::support::Arguments arguments) {
  Plate plate;
  unsigned steps = 100;
  std::string selector;
  clferry::support::CommandLine line("halo_exchange", "",
                                     "Spreads heat over a plate and prints a hash of the result, "
                                     "which is the same for any number\n"
                                     "of ranks. Start it with mpirun.");
  line.number("width", "cells in a row", plate.width, 1, 1 << 15);
  line.number("height", "rows, at least one for each rank", plate.height, 1, 1 << 15);
  line.number("steps", "steps of time", steps, 0, 1'000'000);
  line.device(selector);
  line.parse(arguments);

  // The engine has threads, but none of them calls MPI.
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &plate.ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (plate.height < static_cast<unsigned>(plate.ranks)) {
    throw clferry::support::UsageError(
        fmt::format("--height is {}, but each of {} ranks needs a row", plate.height, plate.ranks));
  }

  const clferry::Engine engine = clferry::Engine::open(selector);
  const clferry::BufferView own = simulate(engine, plate, rank, steps);
  if (rank == 0) {
    fmt::print("{} x {} cells, {} steps, {} {}: hash {:016x}\n", plate.width, plate.height, steps,
               plate.ranks, plate.ranks == 1 ? "rank" : "ranks",
               gather_and_hash(engine, plate, own));
  } else {
    clferry::mpi_send(engine, own, plate.peer(0));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const int status = clferry::support::run_program("halo_exchange", argc, argv, run);
  int initialised = 0;
  MPI_Initialized(&initialised);
  // After a failure the other ranks would wait for this one for ever.
  if (initialised != 0) status == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, status);
  return status;
}
