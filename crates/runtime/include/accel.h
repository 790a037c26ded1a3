/* An older name for openacc.h. */
#include <openacc.h>
