// Element-wise operations. See docs/elementwise.md.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/elementwise/mapped.hpp>
#include <metrikos/elementwise/transform.hpp>
#include <metrikos/ops/arithmetic.hpp>
#include <metrikos/ops/comparison.hpp>
#include <metrikos/ops/division.hpp>
