#pragma once

#include <stdexcept>
#include <string>

/// The message of the std::invalid_argument that `call` throws.
template <class Call>
std::string refusal_of(const Call& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}
