#include "moments/expectations.hpp"
#include "support/draws.hpp"

namespace {

TEST(RandomCellMoments, OfAnyDegree) {
  for_rounds(6, [](Draws& draws) {
    const Cells distinct =
        hostile_cells(int(draws.size("distinct", 100)), unsigned(draws.below(1 << 30)));
    const References references = references_for(distinct);
    Cells cells;
    References expected;
    for (std::int64_t left = draws.size("n", 2000 * work_scale); left > 0; --left) {
      const std::int64_t which = draws.below(std::int64_t(distinct.size()));
      cells.push_back(distinct[which]);
      expected.push_back(references[which]);
    }
    const int degree = int(draws.note("degree", draws.below(33)));
    EXPECT_TRUE(are_accurate(cells, integrated(cells, degree, draws.layout()), expected));
  });
}

}  // namespace
