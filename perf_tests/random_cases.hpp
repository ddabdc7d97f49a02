// Cases that nobody has tuned for.
#pragma once

#include <cstdint>
#include <vector>

#include "cases.hpp"

struct Drawing {
  std::int64_t count;
  std::int64_t seed;
  double most_bytes;  // Of a case's largest array.
};

std::vector<Case> random_cases(const Drawing& drawing);
