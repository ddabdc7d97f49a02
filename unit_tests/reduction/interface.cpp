// What reduce and covariance accept, refuse, and show to tools.
#include "support/errors.hpp"
#include "support/lists.hpp"
#include "support/tool_events.hpp"
#include "user_reducers.hpp"

namespace {

using namespace metrikos;
using List = Kokkos::View<float*>;
using Matrix = Kokkos::View<float**>;

TEST(Reduce, SaysWhatIsWrong) {
  const auto refusal = [](const auto&... arguments) {
    const std::string message = refusal_of([&] { reduce(DefaultSpace(), arguments...); });
    const std::string prefix = "metrikos::reduce: ";
    return message.rfind(prefix, 0) == 0 ? message.substr(prefix.size()) : "no prefix: " + message;
  };
  const Matrix x("x", 2, 5);
  const List out("out", 2);
  EXPECT_EQ(refusal(x, out, Sum{}, Axis{0}),
            "x has extent 5 along axis 1 but out has 2 along axis 0");
  EXPECT_EQ(refusal(x, out, Sum{}, Axis{2}), "axis 2 is not between -2 and 1");
  EXPECT_EQ(refusal(x, Kokkos::View<float>("all"), Sum{}, Axes{1, -1}), "axis 1 is named twice");
  EXPECT_EQ(refusal(x, Kokkos::subview(x, Kokkos::ALL, 3), Sum{}, Axis{1}),
            "out shares memory with x");
  EXPECT_EQ(refusal(Matrix("x", 2, 0), out, Max{}, Axis{1}),
            "an axis without values has no minimum or maximum");
  EXPECT_EQ(refusal(x, Norm{0}), "Norm's p is 0 but must be positive");
  EXPECT_EQ(refusal(x, Variance{nan_value}), "ddof is nan but must be finite");
  EXPECT_EQ(refusal(weighted(x, out), Sum{}),
            "w has extent 2 along axis 0, but x has 5 along axis 1 (shapes match from the end; "
            "expanded() inserts an axis)");

  const Kokkos::View<int*> list("list", 4);
  EXPECT_EQ(refusal(List("x", 9), out, Sum{}, Segments{list}),
            "out has 2 rows, which take 3 offsets, but there are 4");
  EXPECT_EQ(refusal(List("x", 9), out, Sum{}, Groups{list}), "x has 9 rows but there are 4 labels");

  const Kokkos::View<float*, Kokkos::LayoutStride> repeated(
      out.data(), Kokkos::LayoutStride(std::size_t{1} << 32, 0));
  EXPECT_EQ(refusal(repeated, Kokkos::View<int>("index"), ArgMax{}),
            "out holds 32-bit integers, too narrow for 4294967296 values");
}

TEST(Covariance, SaysWhatIsWrong) {
  const Matrix x("x", 5, 2);
  EXPECT_EQ(refusal_of([&] { covariance(DefaultSpace(), x, Matrix("out", 2, 3)); }),
            "metrikos::covariance: x has 2 columns but out is 2 by 3");
  EXPECT_EQ(refusal_of([&] { covariance(DefaultSpace(), weighted(x, x), Matrix("out", 2, 2)); }),
            "metrikos::covariance: w must have one weight for each row");
}

struct Tally {
  struct Count {
    KOKKOS_FUNCTION explicit Count(int start) : value(start) {}
    int value;
  };
  struct Total {
    const int value;
  };

  KOKKOS_FUNCTION Count identity() const { return Count(0); }
  KOKKOS_FUNCTION void add(Count& state, float /*value*/, std::int64_t /*index*/) const {
    ++state.value;
  }
  KOKKOS_FUNCTION void merge(Count& state, Count other) const { state.value += other.value; }
  KOKKOS_FUNCTION Total finish(Count state, std::int64_t /*count*/) const { return {state.value}; }
};

TEST(Reduce, NeedsNoDefaultConstructorsNorAssignableResults) {
  EXPECT_EQ(reduce(DefaultSpace(), Matrix("x", 7, 9), Tally{}).value, 63);
}

TEST(Reduce, GivesArrays) {
  const auto list = device_list<float>(std::vector<float>{1, 2, 3, 4, 5, 6});
  const auto all = reduce(DefaultSpace(), list, CountAndSum{});
  EXPECT_EQ(all[0], 6);
  EXPECT_EQ(all[1], 21);

  const Kokkos::View<CountAndSum::Pair*, Kokkos::LayoutRight> out("out", 3);
  reduce(DefaultSpace(), as_matrix(list, 2), out, CountAndSum{}, Axis{1});
  EXPECT_EQ(host_list(Kokkos::View<double*>(reinterpret_cast<double*>(out.data()), 6)),
            (std::vector<double>{2, 3, 2, 7, 2, 11}));
}

TEST(Reduce, WritesToAnyLayout) {
  const Kokkos::View<float** [2], Kokkos::LayoutRight> x("x", 3, 4);
  Kokkos::deep_copy(Kokkos::subview(x, 2, 1, 0), 5);
  const Kokkos::View<float[3][2], Kokkos::LayoutLeft> values("values");
  const Kokkos::View<std::int64_t**, Kokkos::LayoutRight> indices("indices", 3, 2);
  reduce(DefaultSpace(), x, values, indices, Max{}, Axis{1});
  EXPECT_EQ(host_list(values), (std::vector<float>{0, 0, 5, 0, 0, 0}));
  EXPECT_EQ(host_list(indices), (std::vector<std::int64_t>{0, 0, 0, 0, 1, 0}));
}

TEST(Reduce, LaunchesOnceForASmallCallAndNeverForAnEmptyOne) {
  const auto launches = [](std::size_t rows, int axis) {
    const Matrix x("x", rows, 100);
    const List out("out", x.extent(1 - axis));
    const auto call = [&] { reduce(DefaultSpace(), x, out, Variance{}, Axis{axis}); };
    call();
    return tool_events_of(call).size() - 2;  // Less the region's two.
  };
  EXPECT_EQ(launches(1000, 0), 1U);
  EXPECT_EQ(launches(1000, 1), 1U);
  EXPECT_EQ(launches(0, 1), 0U);
}

TEST(Reduce, LabelsEverythingAndAllocatesNothingWithAWarmContext) {
  const Context context{DefaultSpace()};
  const Matrix x("x", 300000, 10);
  const Matrix out("out", 10, 10);
  const Kokkos::View<int*> labels("labels", 300000);
  const auto calls = [&] {
    reduce(context, x, Sum{});
    reduce(context, x, out, Sum{}, Groups{labels});
    covariance(context, x, out);
  };
  calls();
  for (const std::string& event : tool_events_of(calls)) {
    EXPECT_TRUE(event == "pop" || event.rfind("push Metrikos::", 0) == 0 ||
                event.rfind("for Metrikos::", 0) == 0 || event.rfind("scan Metrikos::", 0) == 0)
        << event;
  }
}

}  // namespace
