#pragma acc wait
#pragma acc declare copy(x)
#pragma acc routine seq bind(other)
struct Class {
#pragma acc update self(x)
};

int places(int n) {
#pragma acc loop
  while (n) n--;
#pragma acc parallel loop
  { for (;;); n++; }
#pragma acc data copy(n)
  Class *pointer = 0;
  if (n) n++;
#pragma acc wait
  else n = 1 +
#pragma acc atomic
    2;
#pragma acc parallel
  {
#pragma acc kernels loop
    for (;;)
#pragma acc data copy(n)
      ;
  }
#pragma acc serial
}

int jumps(int n) {
  goto inside;
  switch (n) {
#pragma acc data copy(n)
    { case 1: inside: return 0; }
  }
  for (;;) {
#pragma acc kernels
    { n = ({ if (n) break; 1; }); [] { return; }(); goto outside; }
#pragma acc serial
    switch (n) { case 0: break; default: continue; }
  }
#pragma acc loop private(n)
  for (;;) { if (n) break; return 1; }
outside:
#pragma acc parallel loop \
    copyuot(n)
  for (;;);
}
