include '../fortran/bench.inc'
