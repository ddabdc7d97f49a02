// Cases files that are not on the disk.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "cases.hpp"

/// As `read_cases`, with `path` only for its messages.
std::vector<Case> parse_cases(std::istream& text, const std::string& path);

/// The text that a file of the folder `cases` had when the program was configured.
const char* embedded_cases(const std::string& file);
