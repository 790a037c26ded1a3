struct list { int length; struct list *next; };

void measure(struct list *all, int n) {
  struct list total = {0};
#pragma acc parallel loop reduction(+:total) copyin(all[0:n]) // error-here: can't reduce a variable of the type of `total`
  for (int i = 0; i < n; i++) total.length += all[i].length;
}
