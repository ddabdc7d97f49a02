#include <metrikos/elementwise.hpp>

#include "support/draws.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;

/// Two operands, either of which may broadcast along either axis.
template <class T>
class Operands {
 public:
  template <class Value>
  Operands(Draws& draws, const Value& value) : draws_(draws) {
    n_ = draws.size("n", 2e4 * work_scale);
    m_ = draws.size("m", 2e4 * work_scale / double(n_));
    if (draws.note("swapped", draws.one_in(2))) std::swap(n_, m_);
    for (int which : {0, 1}) {
      const std::int64_t rows = draws.note("rows", draws.one_in(5) ? 1 : n_);
      const std::int64_t columns = draws.note("columns", draws.one_in(5) ? 1 : m_);
      tables_[which] = table_from<T>(rows, columns, [&](auto, auto) { return value(); });
      on_device_[which] = DeviceTable<DefaultSpace, T>(tables_[which], draws.layout());
    }
  }

  /// `definition` takes one operand or two.
  template <class Op, class Definition>
  void check(const Op& op, const Definition& definition, double ulps = 0) const {
    constexpr bool is_unary = std::is_invocable_v<Definition, T>;
    const DeviceTable<DefaultSpace, T> out(n_, m_, draws_.layout());
    if constexpr (is_unary) {
      transform(DefaultSpace(), on_device_[0].view(), out.view(), op);
    } else {
      transform(DefaultSpace(), on_device_[0].view(), on_device_[1].view(), out.view(), op);
    }
    const Table<T> actual = out.download();
    for (std::int64_t e = 0; e < n_ * m_; ++e) {
      const auto [a, b] = at(e);
      T expected{};
      if constexpr (is_unary) {
        expected = T(definition(a));
      } else {
        expected = T(definition(a, b));
      }
      const T own = actual.values[e];
      if (own == expected || (std::isnan(own) && std::isnan(expected))) continue;
      const double ulp =
          std::max<double>(std::fabs(expected) * epsilon<T>, std::numeric_limits<T>::denorm_min());
      ASSERT_TRUE(std::isfinite(expected) &&
                  std::fabs(double(own) - double(expected)) <= ulps * ulp)
          << typeid(Op).name() << " of " << a << " and " << b << " is " << own << " instead of "
          << expected;
    }
  }

  template <class Definition>
  void check_allclose(const IsClose& op, const Definition& definition) const {
    bool expected = true;
    for (std::int64_t e = 0; e < n_ * m_; ++e) expected &= definition(at(e).first, at(e).second);
    EXPECT_EQ(allclose(DefaultSpace(), on_device_[0].view(), on_device_[1].view(), op), expected);
  }

 private:
  std::pair<T, T> at(std::int64_t e) const {
    const auto of = [&](const Table<T>& table) {
      return table(e / m_ % table.rows, e % m_ % table.columns);
    };
    return {of(tables_[0]), of(tables_[1])};
  }

  Draws& draws_;
  std::int64_t n_;
  std::int64_t m_;
  Table<T> tables_[2];
  DeviceTable<DefaultSpace, T> on_device_[2]{{0, 0}, {0, 0}};
};

TEST(RandomTransforms, OfFloats) {
  for_rounds(12, [](Draws& draws) {
    const Operands<float> x(draws, [&] {
      const double size = draws.one_in(4) ? double(draws.below(5)) : std::exp(draws.uniform(-6, 6));
      return (draws.one_in(3) ? -1 : 1) * (draws.one_in(200) ? nan_value : size);
    });
    x.check(Add{}, std::plus<float>());
    x.check(Reversed{Subtract{}}, [](float a, float b) { return b - a; });
    x.check(Multiply{}, std::multiplies<float>());
    x.check(Divide{}, std::divides<float>());
    x.check(SquaredDifference{}, [](float a, float b) { return (a - b) * (a - b); });
    x.check(SafeDivide{}, [](float a, float b) { return b == 0 ? 0 : a / b; });
    x.check(FloorDivide{}, [](double a, double b) { return std::floor(a / b); });
    x.check(FloorMod{}, [](double a, double b) { return a - b * std::floor(a / b); });
    x.check(TruncateDivide{}, [](float a, float b) { return std::trunc(a / b); });
    x.check(TruncateMod{}, [](float a, float b) { return std::fmod(a, b); });
    x.check(
        Power{}, [](double a, double b) { return std::pow(a, b); }, 2);
    x.check(Floor{}, [](float a) { return std::floor(a); });
    x.check(Truncate{}, [](float a) { return std::trunc(a); });
    x.check(Clip{-1.5F, 2.F}, [](float a) { return std::clamp(a, -1.5F, 2.F); });

    const double absolute = draws.one_of({1.0, 1024.0});
    const auto is_close = [&](float a, float b) {
      return std::fabs(a - b) <=
             std::max<double>(std::max(std::fabs(a), std::fabs(b)) / 8, absolute);
    };
    x.check(IsClose{0.125, absolute}, is_close);
    x.check_allclose(IsClose{0.125, absolute}, is_close);
  });
}

TEST(RandomTransforms, OfIntegers) {
  for_rounds(12, [](Draws& draws) {
    using Wide = std::int64_t;
    const Operands<std::int32_t> x(draws, [&] {
      const Wide reach = Wide{1} << draws.below(32);
      return draws.one_in(20) ? -reach : draws.below(2 * reach) - reach;
    });
    const auto floor_mod = [](Wide a, Wide b) { return b == 0 ? 0 : (a % b + b) % b; };
    x.check(Multiply{}, std::multiplies<Wide>());
    x.check(FloorMod{}, floor_mod);
    x.check(FloorDivide{}, [&](Wide a, Wide b) { return b == 0 ? 0 : (a - floor_mod(a, b)) / b; });
    x.check(LogicalAnd{}, std::logical_and<Wide>());
    x.check(LogicalOr{}, std::logical_or<Wide>());
    x.check(LogicalXor{}, [](Wide a, Wide b) { return (a != 0) != (b != 0); });
    x.check(LogicalNot{}, std::logical_not<Wide>());
  });
}

}  // namespace
