// Runs a suite, the rows of a cases file, or cases drawn at random.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include "options.hpp"
#include "runner.hpp"
#include "suites.hpp"

namespace {

void start_google_benchmark(char* program, std::vector<std::string> arguments) {
  std::vector<char*> pointers{program};
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  auto count = int(pointers.size());
  pointers.push_back(nullptr);
  benchmark::Initialize(&count, pointers.data());
  if (count > 1) throw std::runtime_error(std::string("unknown option ") + pointers[1]);
}

std::vector<Case> chosen_cases(const Options& options) {
  if (options.drawing) return random_cases(*options.drawing);
  return options.suite.empty() ? read_cases(options.cases_path) : suite_cases(options.suite);
}

/// Lists the cases that take long and are over three times their limit, as a cases file.
void rank_cliffs(const std::vector<Measurement>& measurements, const Machine& machine) {
  std::vector<Measurement> cliffs;
  for (const Measurement& measurement : measurements) {
    const bool was_timed = measurement.failure.empty() && measurement.least_seconds > 0;
    if (was_timed && measurement.batches.median() >
                         std::max(3 * measurement.least_seconds, 100 * machine.launch_seconds))
      cliffs.push_back(measurement);
  }
  const auto excess = [](const Measurement& own) {
    return own.batches.median() / own.least_seconds;
  };
  std::sort(cliffs.begin(), cliffs.end(),
            [&](const Measurement& a, const Measurement& b) { return excess(a) > excess(b); });
  std::fprintf(stderr, "\n%s,ms,time/limit\n", Case::header);
  for (const Measurement& cliff : cliffs) {
    std::fprintf(stderr, "%s,%.3g,%.1f\n", cliff.row.line().c_str(), 1e3 * cliff.batches.median(),
                 excess(cliff));
  }
}

/// Returns whether there were any.
bool list_failures(const std::vector<Measurement>& measurements) {
  bool any = false;
  for (const Measurement& measurement : measurements) {
    if (measurement.failure.empty()) continue;
    std::fprintf(stderr, "failed: %s: %s\n", measurement.row.name().c_str(),
                 measurement.failure.c_str());
    any = true;
  }
  return any;
}

}  // namespace

int main(int argc, char** argv) try {
  if (std::count(argv + 1, argv + argc, std::string("--help")) > 0) {
    std::puts(Options::usage);
    return 0;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Options options = Options::parse({argv + 1, argv + argc});
  start_google_benchmark(argv[0], options.forwarded);

  FreeMemory memory = FreeMemory::find();
  memory.device = options.memory_bytes.value_or(memory.device);
  std::vector<Measurement> measurements = plan_measurements(chosen_cases(options), memory);

  const std::string& output = options.output_path;
  if (!output.empty() && !std::ofstream(output, std::ios::app))
    throw std::runtime_error("cannot write " + output + ": " + std::strerror(errno));
  const bool shows_progress = !options.suite.empty() || options.rounds > 1;
  if (shows_progress) std::fputs("Measuring the machine's limits, in 1 GiB\n", stderr);
  const Machine machine = Machine::measure();
  record_hardware(machine, memory);
  if (!options.suite.empty()) benchmark::AddCustomContext("suite", options.suite);
  benchmark::AddCustomContext("rounds", std::to_string(options.rounds));

  run_measurements(measurements, machine, options.rounds, shows_progress);
  const bool failed = list_failures(measurements);
  if (!output.empty())
    std::fprintf(stderr, "Wrote %s\n", std::filesystem::absolute(output).c_str());
  if (options.drawing) rank_cliffs(measurements, machine);
  return failed ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "metrikos_benchmark: %s\n", error.what());
  return 1;
}
