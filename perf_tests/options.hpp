#pragma once

#include <optional>
#include <string>
#include <vector>

#include "random_cases.hpp"

/// The command line. Exactly one of the first three is set.
struct Options {
  std::string suite;
  std::string cases_path;
  std::optional<Drawing> drawing;
  std::int64_t rounds = 1;
  std::optional<double> memory_bytes;
  std::string output_path;             // Empty if no file is to be written.
  std::vector<std::string> forwarded;  // To Google Benchmark.

  /// Throws std::runtime_error at an argument that it cannot read.
  static Options parse(const std::vector<std::string>& arguments);

  static constexpr const char* usage =
      "usage: metrikos_benchmark --suite=quick|full [OPTIONS]\n"
      "   or: metrikos_benchmark CASES.csv [OPTIONS]\n"
      "   or: metrikos_benchmark --random=COUNT [--seed=1] [--mebibytes=256] [OPTIONS]\n"
      "  --memory=MEBIBYTES         the device's free memory, in place of what is found\n"
      "  --rounds=COUNT             passes over the cases: 3 for a suite, otherwise 1\n"
      "  --benchmark_out=FILE       the JSON file; a suite writes one in this folder by default\n"
      "  --benchmark_filter=REGEX   only the cases whose names match\n"
      "  --benchmark_..., --kokkos-...   other options of Google Benchmark and of Kokkos";
};
