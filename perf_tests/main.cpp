// Runs the rows of a cases file: metrikos_benchmark CASES.csv [Google Benchmark's options]
#include <cstdio>
#include <exception>
#include <sstream>
#include <stdexcept>

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include "cases.hpp"
#include "machine.hpp"
#include "operation.hpp"

namespace {

std::optional<Preparation> operation_for(const Case& row) {
  for (const auto family : {distance_operation, neighbors_operation, particles_operation,
                            reduction_operation, elementwise_operation, cells_operation}) {
    if (auto preparation = family(row)) return preparation;
  }
  return std::nullopt;
}

void describe(const Machine& machine) {
  const auto note = [](const char* name, double value, const char* unit) {
    std::ostringstream text;
    text.precision(4);
    text << value << ' ' << unit;
    benchmark::AddCustomContext(name, text.str());
  };
  benchmark::AddCustomContext("back end", Space::name());
  note("concurrency", Space().concurrency(), "threads");
  note("limit, read", machine.per_second.bytes_read / 1e9, "GB/s");
  note("limit, write", machine.per_second.bytes_written / 1e9, "GB/s");
  note("limit, float", machine.per_second.float_operations / 1e9, "Gop/s");
  note("limit, double", machine.per_second.double_operations / 1e9, "Gop/s");
  if (machine.per_second.half_products > 0) {
    note("limit, half products", machine.per_second.half_products / 1e9, "Gop/s");
    note("limit, double products", machine.per_second.double_products / 1e9, "Gop/s");
  }
  note("limit, launch", machine.launch_seconds * 1e6, "us");
}

/// Returns whether the result was right.
bool run(benchmark::State& state, const Case& row, const Trial& trial, const Machine& machine) {
  double seconds = 0;
  while (state.KeepRunning()) {
    seconds = seconds_per_call(trial.call);
    state.SetIterationTime(seconds);
  }
  const double error = trial.error();
  state.counters["%limit"] = 100 * machine.least_seconds(trial.work) / seconds;
  state.counters["error/bound"] = error;
  if (row.peer_ms) state.counters["peer/time"] = *row.peer_ms / (1e3 * seconds);
  if (row.target_ms) state.counters["time/target"] = 1e3 * seconds / *row.target_ms;
  if (error > 1) state.SkipWithError("a sampled result is outside the promised bound");
  return error <= 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (argc != 2) throw std::runtime_error("usage: metrikos_benchmark CASES.csv [--benchmark_...]");
  const std::vector<Case> cases = read_cases(argv[1]);
  const Machine machine = Machine::measure();
  describe(machine);

  bool all_right = true;
  for (const Case& row : cases) {
    if (const auto prepare = operation_for(row)) {
      const auto body = [&, prepare](benchmark::State& state) {
        all_right &= run(state, row, (*prepare)(), machine);
      };
      benchmark::RegisterBenchmark(row.name().c_str(), body)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    } else {
      std::fprintf(stderr, "not supported: %s\n", row.name().c_str());
    }
  }
  const bool ran = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return ran && all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "metrikos_benchmark: %s\n", error.what());
  return 1;
}
