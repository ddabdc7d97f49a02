#include <cstdio>
#include <exception>
#include <regex>
#include <stdexcept>

#include <benchmark/benchmark.h>

#include "operation.hpp"
#include "runner.hpp"
#include "sizing.hpp"

namespace {

std::optional<Preparation> operation_for(const Case& row) {
  for (const auto family : {distance_operation, neighbors_operation, particles_operation,
                            reduction_operation, elementwise_operation, cells_operation}) {
    if (auto preparation = family(row)) return preparation;
  }
  return std::nullopt;
}

/// Google Benchmark applies its filter too late to count the cases, and to the shrunken names.
std::function<bool(const Case&)> take_filter() {
  std::string pattern = benchmark::GetBenchmarkFilter();
  benchmark::SetBenchmarkFilter("all");
  if (pattern.empty() || pattern == "all") pattern = ".";
  const bool excludes = pattern[0] == '-';
  try {
    const std::regex regex(pattern.substr(excludes ? 1 : 0), std::regex::extended);
    return [=](const Case& row) {
      return std::regex_search(row.name() + "/iterations:1/manual_time", regex) != excludes;
    };
  } catch (const std::regex_error& error) {
    throw std::runtime_error("cannot read the filter " + pattern + ": " + error.what());
  }
}

void fit_to_memory(Measurement& measurement, const FreeMemory& memory) {
  const std::string name = measurement.row.name();
  const std::optional<Case> row = fitted(measurement.row, memory);
  if (!row) throw std::runtime_error("no size of it fits the free memory");
  if (row->name() == name) return;
  std::fprintf(stderr, "shrunk to fit the memory: %s to %s\n", name.c_str(), row->name().c_str());
  measurement.row = *row;
  measurement.shrunk_from = name;
}

void time_round(Measurement& measurement, const Machine& machine, bool checks) try {
  if (!measurement.failure.empty()) return;
  const std::optional<Preparation> prepare = operation_for(measurement.row);
  if (!prepare) throw std::runtime_error("not supported at this size");
  const Trial trial = (*prepare)();
  measurement.batches.add(trial.call);
  measurement.least_seconds = machine.least_seconds(trial.work);
  if (checks) measurement.error_over_bound = trial.error();
  if (measurement.error_over_bound > 1) {
    throw std::runtime_error("a sampled result is outside the promised bound, by a factor of " +
                             std::to_string(measurement.error_over_bound));
  }
} catch (const std::exception& error) {
  measurement.failure = error.what();
  if (measurement.failure.empty()) measurement.failure = "an exception without a message";
}

void report(benchmark::State& state, const Measurement& measurement) {
  if (!measurement.shrunk_from.empty()) state.SetLabel("shrunk from " + measurement.shrunk_from);
  if (!measurement.failure.empty()) return state.SkipWithError(measurement.failure.c_str());
  const Case& row = measurement.row;
  const double seconds = measurement.batches.median();
  state.SetIterationTime(seconds);
  state.counters["%limit"] = 100 * measurement.least_seconds / seconds;
  state.counters["%noise"] = 100 * measurement.batches.noise();
  state.counters["fastest/time"] = measurement.batches.fastest() / seconds;
  state.counters["error/bound"] = measurement.error_over_bound;
  if (row.peer_ms) state.counters["peer/time"] = *row.peer_ms / (1e3 * seconds);
  if (row.target_ms) state.counters["time/target"] = 1e3 * seconds / *row.target_ms;
}

}  // namespace

std::vector<Measurement> plan_measurements(const std::vector<Case>& cases,
                                           const FreeMemory& memory) {
  const auto is_wanted = take_filter();
  std::vector<Measurement> measurements;
  for (const Case& row : cases) {
    if (!is_wanted(row)) continue;
    Measurement measurement;
    measurement.row = row;
    try {
      if (!operation_for(row)) {
        std::fprintf(stderr, "not supported: %s\n", row.name().c_str());
        continue;
      }
      fit_to_memory(measurement, memory);
    } catch (const std::exception& error) {
      measurement.failure = error.what();
    }
    measurements.push_back(measurement);
  }
  if (measurements.empty()) throw std::runtime_error("no supported case passes the filter");
  return measurements;
}

void run_measurements(std::vector<Measurement>& measurements, const Machine& machine,
                      std::int64_t rounds, bool shows_progress) {
  const auto run_case = [&](std::size_t number, std::int64_t round) {
    if (shows_progress) {
      std::fprintf(stderr, "[%zu/%zu] %s, round %ld of %ld\n", number + 1, measurements.size(),
                   measurements[number].row.name().c_str(), long(round), long(rounds));
    }
    time_round(measurements[number], machine, round == 1);
  };

  // The other rounds wait for the last one to begin, which it does not if the cases are only
  // listed.
  std::optional<std::vector<Measurement>> before_last_round;
  const auto finish_case = [&](benchmark::State& state, std::size_t number) {
    if (!before_last_round) {
      for (std::int64_t round = 1; round < rounds; ++round) {
        for (std::size_t other = 0; other < measurements.size(); ++other) run_case(other, round);
      }
      before_last_round = measurements;
    }
    measurements[number].batches = (*before_last_round)[number].batches;  // For each repetition.
    while (state.KeepRunning()) run_case(number, rounds);
    report(state, measurements[number]);
  };

  for (std::size_t number = 0; number < measurements.size(); ++number) {
    const auto body = [&, number](benchmark::State& state) { finish_case(state, number); };
    benchmark::RegisterBenchmark(measurements[number].row.name().c_str(), body)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
