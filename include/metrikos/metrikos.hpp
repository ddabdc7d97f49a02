// All of Metrikos.
#pragma once

#include <metrikos/distance.hpp>
#include <metrikos/elementwise.hpp>
#include <metrikos/moments.hpp>
#include <metrikos/neighbors.hpp>
#include <metrikos/reduction.hpp>
