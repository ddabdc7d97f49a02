// Times cases, and reports them through Google Benchmark.
#pragma once

#include <string>
#include <vector>

#include "cases.hpp"
#include "hardware.hpp"
#include "machine.hpp"
#include "timing.hpp"

/// A case at the size at which it runs, and what is known of it so far.
struct Measurement {
  Case row;
  std::string shrunk_from;  // The name at full size, if that did not fit.
  std::string failure;      // If there is one, the figures below mean nothing.
  Batches batches;
  double least_seconds = 0;
  double error_over_bound = 0;
};

/// The supported cases that pass Google Benchmark's filter, sized to the memory.
std::vector<Measurement> plan_measurements(const std::vector<Case>& cases,
                                           const FreeMemory& memory);

/// Each round prepares and times every case anew. A case's batches are then far apart in time and
/// in different allocations, so that their spread shows how much two runs differ.
void run_measurements(std::vector<Measurement>& measurements, const Machine& machine,
                      std::int64_t rounds, bool shows_progress);
