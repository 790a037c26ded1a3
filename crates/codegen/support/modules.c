/* The host procedures of CUDA Fortran's modules, which the build script has `gangway-modules` write. */

#include "tables.c"
