#!/bin/bash
#SBATCH --job-name=halo
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:05:00
# Submit it from this folder, with your site's MPI loaded: sbatch halo.slurm [direct]
set -eu

OMPI_CC=gwcc MPICH_CC=gwcc mpicc -acc halo.c -o halo
# Every rank sees all the GPUs of its node, and halo.c picks one.
srun ./halo "$@"
