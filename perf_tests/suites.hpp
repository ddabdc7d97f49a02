#pragma once

#include <string>
#include <vector>

#include "cases.hpp"

/// The cases of the suite "quick" or "full" for the default execution space, each once.
std::vector<Case> suite_cases(const std::string& suite);
