// What the benchmark runs on, and what it was built with.
#pragma once

#include <string>

struct Machine;

/// In bytes. Without a GPU, the two are the same memory.
struct FreeMemory {
  double device = 0;
  double host = 0;
  bool is_shared = true;

  static FreeMemory find();
};

/// The GPU's name, or the CPU's if the cases run on the host.
std::string device_name();

/// Adds the hardware, its limits and the versions to Google Benchmark's context.
void record_hardware(const Machine& machine, const FreeMemory& memory);
