#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cxxabi.h>
#include <functional>
#include <memory>

#include <metrikos/core/checks.hpp>
#include <metrikos/detail/ranks/agreement.hpp>

namespace metrikos::detail {
namespace {

/// The terms are lines, and the first of them names the function.
[[noreturn]] void throw_difference(const std::string& of_first, const std::string& of_other,
                                   int other) {
  std::istringstream first_terms(of_first);
  std::istringstream other_terms(of_other);
  std::string first_term;
  std::string other_term;
  while (first_term == other_term && first_terms) {
    std::getline(first_terms, first_term);
    std::getline(other_terms, other_term);
  }
  const std::size_t name = of_first.find("= ") + 2;
  throw std::invalid_argument("metrikos::" + of_first.substr(name, of_first.find('\n') - name) +
                              ": rank 0 has " + first_term + " but rank " + std::to_string(other) +
                              " has " + other_term);
}

#ifdef METRIKOS_ENABLE_GPU_AWARE_MPI
constexpr bool is_gpu_aware_by_default = true;
#else
constexpr bool is_gpu_aware_by_default = false;
#endif

/// MPI is not asked, since Open MPI tells how it was built and not what its transport can do.
bool read_gpu_aware_switch(const Checks& checks) {
  const char* const name = "METRIKOS_GPU_AWARE_MPI";
  const char* const given = std::getenv(name);
  if (given == nullptr || *given == '\0') return is_gpu_aware_by_default;
  std::string value = given;
  for (char& letter : value) letter = char(std::toupper(static_cast<unsigned char>(letter)));
  const bool is_on = value == "1" || value == "ON";
  checks.require(is_on || value == "0" || value == "OFF", name, " is \"", given,
                 "\" but must be 1, ON, 0 or OFF");
  return is_on;
}

}  // namespace

std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> spelled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  const std::string name = spelled ? spelled.get() : type.name();
  const std::string prefix = "metrikos::";
  return name.rfind(prefix, 0) == 0 ? name.substr(prefix.size()) : name;
}

Agreement::Agreement(MPI_Comm communicator, const char* function)
    : channel_(Channel::of(communicator, function)) {
  add_term("the call", function);
  attempt([&] { is_gpu_aware_ = read_gpu_aware_switch(Checks(function)); });
}

void Agreement::conclude(Index points, Index queries) {
  struct Report {
    Index points;
    Index queries;
    std::size_t digest;  // Of the terms.
    Failure failure;
  };
  is_concluded_ = true;
  const std::vector<Report> reports =
      channel_.gather(Report{points, queries, std::hash<std::string>()(terms_), failure_});
  for (int rank = 0; rank < channel_.size(); ++rank) {
    if (reports[rank].failure != Failure::none) throw_failure_of(rank, reports[rank].failure, true);
  }
  for (int rank = 0; rank < channel_.size(); ++rank) {
    if (reports[rank].digest != reports[0].digest) {
      all_throw_ = true;
      const std::string of_first = channel_.broadcast(terms_, 0);
      throw_difference(of_first, channel_.broadcast(terms_, rank), rank);
    }
    points_.add(reports[rank].points);
    queries_.add(reports[rank].queries);
  }
}

void Agreement::settle() {
  if (!channel_.is_true_anywhere(failure_ != Failure::none)) return;
  const std::vector<Failure> failures = channel_.gather(failure_);
  int rank = 0;
  while (failures[rank] == Failure::none) ++rank;
  // A check of the joined data fails on every rank, and is the fault of none.
  const bool is_shared = std::all_of(failures.begin(), failures.end(), [](Failure failure) {
    return failure == Failure::invalid_argument;
  });
  throw_failure_of(rank, failures[rank], !is_shared);
}

void Agreement::keep_exception() {
  if (all_throw_) throw;
  const auto keep = [&](Failure failure, const char* message) {
    failure_ = failure;
    message_ = message;
  };
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    keep(Failure::invalid_argument, error.what());
  } catch (const std::length_error& error) {
    keep(Failure::length_error, error.what());
  } catch (const std::exception& error) {
    keep(Failure::runtime_error, error.what());
  } catch (...) {
    keep(Failure::runtime_error, "metrikos::mpi: an exception of unknown type was thrown");
  }
}

void Agreement::throw_failure_of(int rank, Failure failure, bool names_rank) {
  all_throw_ = true;
  std::string message = channel_.broadcast(message_, rank);
  if (names_rank) message += " (on rank " + std::to_string(rank) + ')';
  if (failure == Failure::invalid_argument) throw std::invalid_argument(message);
  if (failure == Failure::length_error) throw std::length_error(message);
  throw std::runtime_error(message);
}

}  // namespace metrikos::detail
