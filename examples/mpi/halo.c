// Jacobi sweeps on a grid whose rows are divided among MPI ranks, each on a device of its own.
//
//   OMPI_CC=gwcc mpicc -acc halo.c -o halo && mpirun -n 4 ./halo [direct]
//
// With `direct`, MPI gets device addresses, so on a GPU it must be CUDA-aware.
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 250, COLUMNS = 256, SWEEPS = 50 };
typedef double Row[COLUMNS];

// The ranks of a node take its devices in turn.
static void pick_device(void) {
  MPI_Comm node;
  int local;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local);
  MPI_Comm_free(&node);
  acc_device_t type = acc_get_device_type();
  acc_set_device_num(local % acc_get_num_devices(type), type);
}

// `rows` rows from `first` on, between two halo rows.
static Row *new_block(int first, int rows) {
  Row *block = malloc((rows + 2) * sizeof(Row));
  for (int i = 0; i < rows + 2; i++)
    for (int j = 0; j < COLUMNS; j++) block[i][j] = (first + i) * (j + 3) % 17;
  return block;
}

static void swap_edges(Row *block, int rows, int above, int below) {
  MPI_Sendrecv(block[1], COLUMNS, MPI_DOUBLE, above, 0, block[rows + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(block[rows], COLUMNS, MPI_DOUBLE, below, 1, block[0], COLUMNS, MPI_DOUBLE, above, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void exchange(Row *block, int rows, int above, int below, int direct) {
  if (direct) {
#pragma acc host_data use_device(block)
    swap_edges(block, rows, above, below);
  } else {
#pragma acc update self(block[1:1])
#pragma acc update self(block[rows:1])
    swap_edges(block, rows, above, below);
#pragma acc update device(block[0:1])
#pragma acc update device(block[rows + 1:1])
  }
}

static Row *solve(int first, int rows, int above, int below, int direct) {
  Row *old = new_block(first, rows), *new = new_block(first, rows);
#pragma acc data copy(old[0:rows + 2], new[0:rows + 2])
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    Row *from = sweep % 2 ? new : old, *to = sweep % 2 ? old : new;
#pragma acc parallel loop collapse(2) present(from[0:rows + 2], to[0:rows + 2])
    for (int i = 1; i <= rows; i++)
      for (int j = 1; j < COLUMNS - 1; j++)
        to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
    exchange(to, rows, above, below, direct);
  }
  free(SWEEPS % 2 ? old : new);
  return SWEEPS % 2 ? new : old;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  pick_device();

  int direct = argc > 1 && strcmp(argv[1], "direct") == 0;
  int first = ROWS * rank / ranks, rows = ROWS * (rank + 1) / ranks - first;
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  Row *part = solve(first, rows, above, below, direct);

  // Each rank's rows must be those of the undivided grid, to the bit.
  Row *whole = solve(0, ROWS, MPI_PROC_NULL, MPI_PROC_NULL, 0);
  int wrong = memcmp(part[1], whole[first + 1], rows * sizeof(Row)) != 0;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%s on %d ranks\n", wrong ? "WRONG" : "ok", ranks);
  free(part);
  free(whole);
  MPI_Finalize();
  return wrong;
}
