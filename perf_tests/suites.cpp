#include <set>
#include <sstream>

#include "cases_text.hpp"
#include "machine.hpp"
#include "suites.hpp"

std::vector<Case> suite_cases(const std::string& suite) {
  const std::vector<std::string> for_host{"host.csv", "host_shapes.csv", "host_rest.csv"};
  const std::vector<std::string> for_gpu{"h100.csv",        "gpu_shapes.csv", "neighbors.csv",
                                         "particles.csv",   "cells.csv",      "elementwise.csv",
                                         "reduce_sweep.csv"};
  auto files = std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> ? for_host : for_gpu;
  if (suite == "quick") files.resize(1);

  std::vector<Case> cases;
  std::set<std::string> names;
  for (const std::string& file : files) {
    std::istringstream text(embedded_cases(file));
    for (const Case& row : parse_cases(text, file)) {
      if (names.insert(row.name()).second) cases.push_back(row);
    }
  }
  return cases;
}
