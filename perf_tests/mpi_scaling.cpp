// Times one call across MPI ranks, and counts what they send. It prints a line of CSV.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>

#include <Kokkos_Random.hpp>

#include <metrikos/mpi.hpp>

using Points = Kokkos::View<float**, Kokkos::LayoutRight>;

/// Moves points from the unit cube into one cell of a grid over it.
struct IntoCellKernel {
  Points points;
  int cells[3];
  int place[3];

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    for (int k = 0; k < 3; ++k) points(i, k) = (points(i, k) + float(place[k])) / float(cells[k]);
  }
};

namespace {

using namespace metrikos;

constexpr const char* usage =
    "usage: metrikos_mpi_benchmark radius_graph|knn_graph|knn POINTS_PER_RANK [QUERIES_PER_RANK]";

Points uniform(std::int64_t rows, std::int64_t columns, int seed) {
  Points points("points", rows, columns);
  Kokkos::fill_random(points, Kokkos::Random_XorShift64_Pool<>(seed), 1.0F);
  return points;
}

/// A single rank makes the call without MPI, as the baseline.
std::function<void()> call_of(const std::string& op, std::int64_t m, std::int64_t n, int rank,
                              int ranks) {
  const Context context;
  const int k = op == "knn" ? 10 : 16;
  const Kokkos::View<std::int64_t**> indices("indices", n, k);
  const Kokkos::View<float**> distances("distances", n, k);
  if (op == "knn") {
    return [=, x = uniform(n, 128, 2 * rank + 1), y = uniform(m, 128, 2 * rank + 2)] {
      ranks == 1 ? knn(context, x, y, indices, distances)
                 : mpi::knn(MPI_COMM_WORLD, context, x, y, indices, distances);
    };
  }

  IntoCellKernel cell{uniform(m, 3, rank + 1), {}, {}};
  MPI_Dims_create(ranks, 3, cell.cells);
  for (int axis = 0, rest = rank; axis < 3; rest /= cell.cells[axis++])
    cell.place[axis] = rest % cell.cells[axis];
  Kokkos::parallel_for("place", m, cell);
  const Periodic metric{Euclidean{}, Box{1, 1, 1}};
  if (op == "knn_graph") {
    return [=] {
      ranks == 1 ? knn_graph(context, cell.points, indices, distances, metric)
                 : mpi::knn_graph(MPI_COMM_WORLD, context, cell.points, indices, distances, metric);
    };
  }
  const double radius = std::cbrt(50 / (4 * M_PI / 3 * double(m) * ranks));  // For 50 neighbours.
  return [=] {
    ranks == 1 ? void(radius_graph(context, cell.points, radius, metric))
               : void(mpi::radius_graph(MPI_COMM_WORLD, context, cell.points, radius, metric));
  };
}

int run(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto count_at = [&](int place) -> std::int64_t {
    char* end = nullptr;
    const std::int64_t count = place < argc ? std::strtoll(argv[place], &end, 10) : 0;
    return count > 0 && *end == '\0' ? count : 0;
  };
  const std::string op = argc > 1 ? argv[1] : "";
  const std::int64_t m = count_at(2);
  const std::int64_t n = op == "knn" && argc > 3 ? count_at(3) : m;
  if (m < 17 || n == 0 || (op != "knn" && op != "knn_graph" && op != "radius_graph")) {
    if (rank == 0) std::fprintf(stderr, "%s\nEach rank needs 17 points or more.\n", usage);
    return 1;
  }

  const std::function<void()> call = call_of(op, m, n, rank, ranks);
  call();
  const mpi::Traffic once = mpi::traffic(MPI_COMM_WORLD);
  double times[5];
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const Kokkos::Timer timer;
    call();
    Kokkos::DefaultExecutionSpace().fence();
    MPI_Barrier(MPI_COMM_WORLD);
    time = timer.seconds();
  }
  std::sort(std::begin(times), std::end(times));
  std::int64_t most[]{once.bytes, once.messages};
  MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf(
        "op,ranks,points per rank,queries per rank,ms,most bytes sent,most messages sent\n");
    std::printf("%s,%d,%.0f,%.0f,%.4g,%.0f,%.0f\n", op.c_str(), ranks, double(m), double(n),
                1e3 * times[2], double(most[0]), double(most[1]));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = run(argc, argv);
  MPI_Finalize();
  return status;
}
