#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "random_cases.hpp"

namespace {

/// Each field lists its choices, one of which is drawn.
struct Kind {
  const char* ops;
  const char* variants;
  const char* dtypes;
  const char* layouts = "right right left padded";
};

constexpr const char* reductions = "reduce_rows reduce_rows reduce_cols reduce_cols reduce_all";
constexpr const char* searches = "knn knn knn_graph index_knn radius radius_graph";

const Kind kinds[]{
    {"cdist cdist pdist", "euclidean sqeuclidean cosine correlation", "f32 f64"},
    {"cdist cdist pdist", "euclidean manhattan chebyshev minkowski3 hamming jaccard", "f32 f64"},
    {"cdist", "minkowski2.5 canberra braycurtis jensenshannon haversine periodic triclinic",
     "f32 f64"},
    {"cdist", "euclidean", "f16 bf16 u8 i16 i32"},
    {"cdist", "sqeuclidean manhattan bithamming", "u8"},
    {"batches", "euclidean", "f32", "right left"},
    {"paired", "euclidean cosine", "f32 f64"},
    {"squareform condense", "-", "f32 f64"},
    {searches, "sqeuclidean", "f32 f64 u8"},
    {searches, "euclidean cosine manhattan", "f32"},
    {"knn radius", "bit_hamming", "u8"},
    {"reduce_pairs", "density", "f32"},
    {"reduce_pairs pair_histogram", "forces verlet", "f64"},
    {reductions, "sum argmax", "f32 f64 f16 u8 i32"},
    {reductions, "sum argmax var", "f32 f64 f16"},
    {reductions, "max norm describe reproducible_sum", "f32 f64"},
    {reductions, "var logsumexp", "f32"},
    {"reduce_segments reduce_groups", "sum", "f32 f64"},
    {"covariance", "-", "f32 f64"},
    {"transform", "add clip logical_and", "f32 f64 f16 u8 i16 i32 i64",
     "right left padded crossed row column"},
    {"transform", "safe_divide floor_divide floor_mod pow is_close", "f32 f64 f16 u8 i16 i32 i64"},
    {"allclose dot", "-", "f32 f64"},
    {"cells", "typical affine some_peaked tail", "f64", "right left"}};

/// Arithmetic then takes a few times as long as moving the largest array.
constexpr double terms_per_byte = 16;

class Drawer {
 public:
  explicit Drawer(const Drawing& drawing)
      : random_(drawing.seed), most_bytes_(drawing.most_bytes) {}

  Case next() {
    const Kind& kind = kinds[random_() % std::size(kinds)];
    Case row;
    row.op = one_of(kind.ops);
    row.variant = one_of(kind.variants);
    row.dtype = one_of(kind.dtypes);
    row.layout = one_of(kind.layouts);
    row.data = "normal";
    row.on = one_of("context context instance");
    row.offset = std::stoi(one_of("0 0 1 2 7"));
    // Most are large, since those show the cliffs.
    const double bytes = most_bytes_ / between(1, random_() % 4 == 0 ? most_bytes_ / 256 : 8);
    const int bits = std::stoi(row.dtype.substr(row.dtype.find_first_of("1368")));
    shape(row, 8 * bytes / bits, bytes / std::max(bits / 8, 4), terms_per_byte * bytes);
    return row;
  }

 private:
  /// `elements` fit in an input, and `results` in an output. A term is a pair's coordinate.
  void shape(Case& row, double elements, double results, double terms) {
    const auto is = [&](const char* prefix) { return row.op.rfind(prefix, 0) == 0; };
    if (is("cdist") || is("pdist") || is("batches")) {
      row.d = depth_for(row, elements);
      const double batches = is("batches") ? between(1, results / 4) : 1;
      split(row, std::min(results, terms / double(row.d)) / batches,
            elements / double(row.d) / batches, is("pdist"));
      row.k = is("batches") ? whole(batches) : 0;
      row.op = is("batches") ? "cdist" : row.op;
    } else if (row.op.find("knn") != std::string::npos || is("radius")) {
      row.d = depth_for(row, elements) + (row.dtype == "u8" ? 7 : 0);  // Or most would tie.
      split(row, 4 * terms / double(row.d), std::min(elements / double(row.d), results / 4),
            row.op.find("graph") != std::string::npos);
      if (row.n > row.m && random_() % 2 == 0) std::swap(row.n, row.m);
      row.k = whole(between(1, std::min({double(row.m) / 2, results / double(row.n), 300.0})));
    } else if (row.variant == "density") {
      row.d = whole(between(1, 64));
      split(row, terms / double(4 * row.d + 32), elements / double(row.d), false);
    } else if (is("reduce_pairs") || is("pair_histogram")) {
      row.d = 3;
      row.k = whole(between(8, 200));
      row.n = whole(results / double(2 * row.k) + 8 * double(row.k));
    } else if (is("squareform") || is("condense")) {
      row.n = whole(std::sqrt(elements)) + 1;
    } else if (is("cells")) {
      row.k = std::int64_t(random_() % 33);
      row.n = whole(elements / 64);
    } else if (is("paired") || is("covariance")) {
      row.d = whole(between(1, is("paired") ? elements : std::min(std::sqrt(elements), 2000.0)));
      row.n = whole(std::min(elements, is("paired") ? elements : terms / double(row.d)) /
                    double(row.d));
    } else {
      const bool is_flat = is("allclose") || is("dot");
      const bool is_ragged = is("reduce_segments") || is("reduce_groups");
      row.m = is_flat ? 1 : whole(between(1, is_ragged ? 100 : elements));
      row.n = whole((is_ragged ? elements / 2 : elements) / double(row.m));
      row.k = is_ragged ? whole(between(1, double(row.n) / 2)) : 0;
    }
  }

  std::int64_t depth_for(const Case& row, double elements) {
    if (row.variant == "haversine") return 2;
    if (row.variant == "periodic" || row.variant == "triclinic" || random_() % 5 == 0) return 3;
    return whole(between(2, std::min(elements / 4, 4096.0)));
  }

  /// Chooses n and m, neither over `most`, for about so many pairs.
  void split(Case& row, double pairs, double most, bool is_square) {
    const double n = is_square ? std::sqrt(pairs) : between(pairs / most, std::min(pairs, most));
    row.n = whole(std::min(n, most)) + (is_square ? 2 : 0);
    row.m = is_square ? row.n : whole(std::min(pairs / double(row.n), most));
  }

  static std::int64_t whole(double value) { return std::max<std::int64_t>(std::llround(value), 1); }

  /// Every order of magnitude is equally likely.
  double between(double low, double high) {
    low = std::max(low, 1.0);
    return low * std::pow(std::max(high / low, 1.0), 0x1p-64 * double(random_()));
  }

  std::string one_of(const char* choices) {
    std::istringstream stream(choices);
    std::vector<std::string> words;
    for (std::string word; stream >> word;) words.push_back(word);
    return words[random_() % words.size()];
  }

  std::mt19937_64 random_;
  double most_bytes_;
};

}  // namespace

std::vector<Case> random_cases(const Drawing& drawing) {
  Drawer drawer(drawing);
  std::vector<Case> cases(drawing.count);
  for (Case& row : cases) row = drawer.next();
  return cases;
}
