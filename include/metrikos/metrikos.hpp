// All of Metrikos.
#pragma once

#include <metrikos/distance.hpp>
