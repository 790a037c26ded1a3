// The array is deleted with its copy still on the device.
int main() {
  double *field = new double[100]();
#pragma acc enter data copyin(field[10:50]) // error-here: was mapped
  delete[] field; // error-here: the host freed field // says: `exit data delete(field[10:50])`
}
