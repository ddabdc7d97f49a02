#include <cstdlib>
#include <cxxabi.h>
#include <functional>
#include <memory>

#include <metrikos/detail/ranks/agreement.hpp>

namespace metrikos::detail {
namespace {

struct Report {
  Index points;
  Index queries;
  std::size_t digest;  // Of the terms.
  Index has_failed;
};

std::string message_of(const Channel& channel, const std::string& own, int rank) {
  return channel.broadcast(own, rank) + " (on rank " + std::to_string(rank) + ')';
}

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
}

void Agreement::exchange(Index points, Index queries, const char* failure) {
  is_concluded_ = true;
  const std::vector<Report> reports = channel_.gather(
      Report{points, queries, std::hash<std::string>()(terms_), failure != nullptr ? 1 : 0});
  for (int rank = 0; rank < channel_.size(); ++rank) {
    if (reports[rank].has_failed == 0) continue;
    throw std::invalid_argument(message_of(channel_, failure != nullptr ? failure : "", rank));
  }
  for (int rank = 0; rank < channel_.size(); ++rank) {
    if (reports[rank].digest != reports[0].digest) {
      const std::string of_first = channel_.broadcast(terms_, 0);
      throw_difference(of_first, channel_.broadcast(terms_, rank), rank);
    }
    points_.add(reports[rank].points);
    queries_.add(reports[rank].queries);
  }
}

void Agreement::settle() const {
  if (!channel_.is_true_anywhere(failure_.has_value())) return;
  const std::vector<int> kinds = channel_.gather(!failure_ ? 0 : failure_->is_of_length ? 1 : 2);
  int rank = 0;
  while (kinds[rank] == 0) ++rank;
  const std::string message = message_of(channel_, failure_ ? failure_->message : "", rank);
  if (kinds[rank] == 1) throw std::length_error(message);
  throw std::runtime_error(message);
}

}  // namespace metrikos::detail
