// A scalar in no clause is firstprivate, so the host reads the value that it had before.
int holds_seven(const int *a) {
  int found = 0;
#pragma acc parallel loop copyin(a[:1000]) // error-here: found // says: copy(found)
  for (int i = 0; i < 1000; i++)
    if (a[i] == 7) found = 1;
  return found;
}

int main(void) {}
