/* The markers, valid in every standard of C and C++. This text is not preprocessed. */
void __gangway_value(int, int, long long) __attribute__((__nothrow__));
void __gangway_variable(int, int, const volatile void *, __typeof__(sizeof 0), int, void (*)(void *))
    __attribute__((__nothrow__));
void __gangway_subscript(int, int, long long, long long, __typeof__(sizeof 0), int) __attribute__((__nothrow__));
void *__gangway_begin(int, int, const char *, const char *, int) __attribute__((__nothrow__));
void __gangway_end(int) __attribute__((__nothrow__));
void __gangway_leave(void **) __attribute__((__nothrow__));
int gangway_in_region_(void) __attribute__((__nothrow__));
