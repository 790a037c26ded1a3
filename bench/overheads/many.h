// Repeats KERNEL for 150 numbers, and gives each kernel a body of its own.
#define TEN(n) KERNEL(n##0) KERNEL(n##1) KERNEL(n##2) KERNEL(n##3) KERNEL(n##4) KERNEL(n##5) KERNEL(n##6) KERNEL(n##7) KERNEL(n##8) KERNEL(n##9)
#define MANY TEN(10) TEN(11) TEN(12) TEN(13) TEN(14) TEN(15) TEN(16) TEN(17) TEN(18) TEN(19) TEN(20) TEN(21) TEN(22) TEN(23) TEN(24)
#define BODY(x, n) (exp(x / n) + sin(x * n) + pow(x + 1, 1.0 / n))

enum { N = 256 };
