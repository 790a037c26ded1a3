// The same product as the C program's.
#include "gemm.cu"
