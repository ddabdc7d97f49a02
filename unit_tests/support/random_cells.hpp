// Seeded cells: ordinary ones, and ones that are meant to be hard.
#pragma once

#include <cmath>
#include <random>

#include <metrikos/detail/cells/cell.hpp>

class RandomCells {
 public:
  explicit RandomCells(unsigned seed) : random_(seed) {}

  metrikos::CubicCell typical() {
    const double left = uniform(-4, 3);
    return {left, left + uniform(0.05, 1), normal(), normal(), 0.3 * normal(), 0.1 * normal()};
  }

  metrikos::CubicCell affine() {
    metrikos::CubicCell cell = typical();
    cell.c2 = cell.c3 = 0;
    return cell;
  }

  metrikos::CubicCell tail() {
    metrikos::CubicCell cell = typical();
    return normal() < 0 ? with_bounds(cell, -HUGE_VAL, cell.right)
                        : with_bounds(cell, cell.left, HUGE_VAL);
  }

  /// Up to three narrow peaks in a wide cell.
  metrikos::CubicCell peaked() {
    return with_bounds(
        with_roots(magnitude(0.5, 2.5), uniform(-3, 3), uniform(-3, 3), uniform(-3, 3)),
        uniform(-7, -3), uniform(3, 7));
  }

  metrikos::CubicCell hostile() {
    const double centre = choice(4) == 0   ? magnitude(-12, 0)
                          : choice(3) == 0 ? uniform(-42, 42)
                                           : 3 * normal();
    metrikos::CubicCell cell = typical();
    const int kind = choice(5);
    if (kind == 0) cell = {0, 0, coefficient(), coefficient(), coefficient(), coefficient()};
    if (kind == 1)
      cell = with_roots(magnitude(-6, 5), centre, centre + magnitude(-9, 1), 5 * normal());
    if (kind == 2)
      cell = with_roots(magnitude(-3, 5), centre, centre + magnitude(-6, 0),
                        centre + magnitude(-6, 0));
    if (kind == 3) {  // One root, whatever the other terms.
      cell = {0, 0, 0, coefficient(), coefficient(), coefficient()};
      cell.c0 = -centre * (cell.c1 + centre * (cell.c2 + centre * cell.c3));
    }
    if (kind > 0 && choice(2) == 0) cell.c0 += magnitude(-3, 1.6);

    const auto reach = [&] {
      return choice(5) == 0 ? HUGE_VAL : std::fabs(magnitude(choice(2) == 0 ? -12 : -1, 2));
    };
    const double anchor = choice(3) == 0 ? centre : choice(4) == 0 ? 0 : centre + magnitude(-8, 1);
    const int side = choice(3);
    return with_bounds(cell, anchor - (side == 0 ? 0 : reach()),
                       anchor + (side == 1 ? 0 : reach()));
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double normal() { return std::normal_distribution()(random_); }
  int choice(int count) { return int(random_() % count); }

  /// Of either sign, between two powers of ten.
  double magnitude(double low, double high) {
    return (choice(2) == 0 ? 1 : -1) * std::pow(10, uniform(low, high));
  }
  double coefficient() { return choice(6) == 0 ? 0 : magnitude(choice(2) == 0 ? -14 : -2, 6); }

  static metrikos::CubicCell with_roots(double size, double a, double b, double c) {
    return {0, 0, -size * a * b * c, size * (a * b + b * c + a * c), -size * (a + b + c), size};
  }

  static metrikos::CubicCell with_bounds(metrikos::CubicCell cell, double left, double right) {
    cell.left = left;
    cell.right = right;
    return cell;
  }

  std::mt19937_64 random_;
};
