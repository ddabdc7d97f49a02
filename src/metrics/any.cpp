#include <cctype>
#include <string>
#include <vector>

#include <metrikos/core/checks.hpp>
#include <metrikos/metrics/any.hpp>

namespace metrikos {
namespace {

struct Names {
  AnyMetric metric;
  const char* own;
  std::vector<std::string_view> others;  // SciPy's and scikit-learn's.
};

// In the order of BuiltInMetrics.
const std::vector<Names>& known_names() {
  static const std::vector<Names> names{
      {Euclidean{}, "Euclidean", {"euclid", "eu", "e", "l2"}},
      {SquaredEuclidean{}, "SquaredEuclidean", {"sqeuclidean", "sqeuclid", "sqe"}},
      {Manhattan{}, "Manhattan", {"cityblock", "cblock", "cb", "c", "l1"}},
      {Chebyshev{}, "Chebyshev", {"chebychev", "cheby", "cheb", "ch"}},
      {Minkowski{}, "Minkowski", {"pnorm", "mi", "m"}},
      {Cosine{}, "Cosine", {"cos"}},
      {Correlation{}, "Correlation", {"co"}},
      {Hamming{}, "Hamming", {"matching", "hamm", "ha", "h"}},
      {Jaccard{}, "Jaccard", {"jacc", "ja", "j"}},
      {BitHamming{}, "BitHamming", {}},
      {Canberra{}, "Canberra", {}},
      {BrayCurtis{}, "BrayCurtis", {}},
      {JensenShannon{}, "JensenShannon", {"js"}},
      {Haversine{}, "Haversine", {}}};
  return names;
}

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c != '_' && c != '-' && std::isspace(c) == 0) letters += char(std::tolower(c));
  }
  return letters;
}

}  // namespace

AnyMetric AnyMetric::parse(std::string_view name, double p) {
  const detail::Checks checks("AnyMetric::parse");
  const std::string wanted = letters_of(name);
  std::string listed;
  for (const Names& names : known_names()) {
    bool matches = wanted == letters_of(names.own);
    for (const std::string_view other : names.others) matches |= wanted == other;
    if (matches && names.metric.number_ == AnyMetric(Minkowski{}).number_) {
      checks.require(p > 0, "Minkowski's p is ", p, " but must be positive");
      return Minkowski{p};
    }
    if (matches) return names.metric;
    listed += std::string(listed.empty() ? "" : ", ") + names.own;
  }
  checks.require(false, "there is no metric \"", name, "\"; the known ones are ", listed);
  return {};
}

const char* AnyMetric::name() const { return known_names()[number_].own; }

}  // namespace metrikos
