/* Kernels take their maths functions from math.h, which older compilers gave this name. */
#include <math.h>
