// Reductions and statistical moments. docs/reductions.md states the promises.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/reduction/covariance.hpp>
#include <metrikos/reduction/reduce.hpp>
#include <metrikos/reduction/team.hpp>
