/* librffbench: feature maps that approximate kernels. */
#ifndef RFFBENCH_RFFBENCH_H
#define RFFBENCH_RFFBENCH_H

#include <rffbench/gradient.h>
#include <rffbench/linalg.h>
#include <rffbench/map.h>
#include <rffbench/pieces.h>
#include <rffbench/sampling.h>
#include <rffbench/saving.h>
#include <rffbench/sketch.h>
#include <rffbench/steps.h>
#include <rffbench/structured.h>
#include <rffbench/theory.h>

#endif
