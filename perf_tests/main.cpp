// Runs the rows of a cases file, or cases drawn at random.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <sstream>
#include <stdexcept>

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include "cases.hpp"
#include "machine.hpp"
#include "operation.hpp"
#include "random_cases.hpp"

namespace {

constexpr const char* usage =
    "usage: metrikos_benchmark CASES.csv [--benchmark_...]\n"
    "   or: metrikos_benchmark --random=COUNT [--seed=1] [--mebibytes=256] [--benchmark_...]";

struct Timing {
  Case row;
  double seconds;
  double least_seconds;
};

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
  if (machine.per_second.half_products > 0)
    note("limit, half products", machine.per_second.half_products / 1e9, "Gop/s");
  note("limit, float products", machine.per_second.float_products / 1e9, "Gop/s");
  note("limit, double products", machine.per_second.double_products / 1e9, "Gop/s");
  note("limit, launch", machine.launch_seconds * 1e6, "us");
}

/// Returns whether the result was right.
bool run(benchmark::State& state, const Case& row, const Trial& trial, const Machine& machine,
         std::vector<Timing>& timings) {
  double seconds = 0;
  while (state.KeepRunning()) {
    seconds = seconds_per_call(trial.call);
    state.SetIterationTime(seconds);
  }
  const double error = trial.error();
  timings.push_back({row, seconds, machine.least_seconds(trial.work)});
  state.counters["%limit"] = 100 * machine.least_seconds(trial.work) / seconds;
  state.counters["error/bound"] = error;
  if (row.peer_ms) state.counters["peer/time"] = *row.peer_ms / (1e3 * seconds);
  if (row.target_ms) state.counters["time/target"] = 1e3 * seconds / *row.target_ms;
  if (error > 1) state.SkipWithError("a sampled result is outside the promised bound");
  return error <= 1;
}

std::optional<Drawing> drawing_of(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0].rfind("--", 0) != 0) return std::nullopt;
  std::map<std::string, std::int64_t> numbers{{"--random", 0}, {"--seed", 1}, {"--mebibytes", 256}};
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    const auto number = numbers.find(argument.substr(0, equals));
    std::istringstream value(argument.substr(equals + 1));
    if (number == numbers.end() || !(value >> number->second) || !value.eof() || number->second < 1)
      throw std::runtime_error("cannot read " + argument + '\n' + usage);
  }
  if (numbers["--random"] == 0) throw std::runtime_error(usage);
  return Drawing{numbers["--random"], numbers["--seed"], 0x1p20 * double(numbers["--mebibytes"])};
}

/// Lists the cases that take long and are over three times their limit, as a cases file.
void rank_cliffs(std::vector<Timing> timings, const Machine& machine) {
  const auto excess = [](const Timing& timing) { return timing.seconds / timing.least_seconds; };
  std::sort(timings.begin(), timings.end(),
            [&](const Timing& a, const Timing& b) { return excess(a) > excess(b); });
  std::fprintf(stderr, "\n%s,ms,time/limit\n", Case::header);
  for (const Timing& timing : timings) {
    if (excess(timing) > 3 && timing.seconds > 100 * machine.launch_seconds) {
      std::fprintf(stderr, "%s,%.3g,%.1f\n", timing.row.line().c_str(), 1e3 * timing.seconds,
                   excess(timing));
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  const std::optional<Drawing> drawing = drawing_of({argv + 1, argv + argc});
  const std::vector<Case> cases = drawing ? random_cases(*drawing) : read_cases(argv[1]);
  const Machine machine = Machine::measure();
  describe(machine);

  std::vector<Timing> timings;
  bool all_right = true;
  for (const Case& row : cases) {
    if (const auto prepare = operation_for(row)) {
      const auto body = [&, prepare](benchmark::State& state) {
        all_right &= run(state, row, (*prepare)(), machine, timings);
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
  if (drawing) rank_cliffs(timings, machine);
  return ran && all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "metrikos_benchmark: %s\n", error.what());
  return 1;
}
