// Reductions and statistical moments. See docs/reductions.md.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/reduction/covariance.hpp>
#include <metrikos/reduction/reduce.hpp>
#include <metrikos/reduction/team.hpp>
