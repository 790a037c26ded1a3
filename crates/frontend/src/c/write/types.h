/* What the markers need to know of a C++ type, in C++98 and with no library. This text is not preprocessed.

   A variably modified type can't be a template's argument. So types are deduced in calls that are never evaluated, and
   such a type falls to the overload that takes anything. */
namespace __gangway {

/* The first values of `marker::Type`. */
enum { __other, __boolean, __signed_integer, __unsigned_integer, __real_number, __complex_number };

template <int _Value> struct __constant { static const int __value = _Value; };

template <class _Tp, bool = __is_enum(_Tp)> struct __kind
    : __constant<__is_same(_Tp, bool)       ? __boolean
                 : __is_floating_point(_Tp) ? __real_number
                 : !__is_integral(_Tp)      ? __other
                 : __is_unsigned(_Tp)       ? __unsigned_integer
                                            : __signed_integer> {};
template <class _Tp> struct __kind<_Tp, true> : __kind<__underlying_type(_Tp)> {};
template <> struct __kind<_Complex float, false> : __constant<__complex_number> {};
template <> struct __kind<_Complex double, false> : __constant<__complex_number> {};
template <> struct __kind<_Complex long double, false> : __constant<__complex_number> {};

/* `std::complex` is known by its shape, as each library declares it in a namespace of its own. */
template <class _Tp> __constant<1> __has_parts(char (*)[sizeof(((_Tp *)0)->real() + ((_Tp *)0)->imag())]);
template <class _Tp> __constant<0> __has_parts(...);
template <class _Tp, class _Part, bool = __is_floating_point(_Part)> struct __pair_kind : __constant<__other> {};
template <class _Tp, class _Part> struct __pair_kind<_Tp, _Part, true> {
  typedef __decltype(__gangway::__has_parts<_Tp>(0)) __parts;
  static const int __value = __parts::__value && sizeof(_Tp) == 2 * sizeof(_Part) ? __complex_number : __other;
};
template <template <class> class _Class, class _Part>
struct __kind<_Class<_Part>, false> : __pair_kind<_Class<_Part>, _Part> {};

template <class _Tp> __kind<_Tp> __kind_of(const volatile _Tp *);
__constant<__other> __kind_of(...);

struct __place { void *__address; };

}

__attribute__((__always_inline__)) inline void *operator new(__typeof__(sizeof 0), __gangway::__place __at) {
  return __at.__address;
}

namespace __gangway {

struct __unmanaged {
  static const bool __needed = false;
  static void __manage(void *, const void *, int) {}
};

/* Builds each element of a `_Tp` as `_How` says, or destroys it. */
template <class _Tp, class _How> struct __managed {
  static const bool __needed = true;
  static void __manage(void *__storage, const void *__source, int __destroys) {
    typedef __remove_all_extents(_Tp) __element;
    for (__typeof__(sizeof 0) __index = 0; __index < sizeof(_Tp) / sizeof(__element); ++__index) {
      __element *__object = static_cast<__element *>(__storage) + __index;
      __place __at = {__object};
      if (__destroys) __object->~__element();
      else _How::__build(__at, static_cast<const __element *>(__source) + __index);
    }
  }
};

struct __by_default {
  template <class _Tp> static void __build(__place __at, const _Tp *) { ::new (__at) _Tp; }
};
struct __by_copying {
  template <class _Tp> static void __build(__place __at, const _Tp *__source) { ::new (__at) _Tp(*__source); }
};

/* OpenMP destroys every copy. Under OpenACC one that no constructor of its own has built is left alone: it shares what
   the original owns. */
template <bool _Always> struct __destroying {};

template <class _Tp, bool _Always,
          bool = __is_constructible(_Tp) && (!__has_trivial_constructor(_Tp) || (_Always && !__has_trivial_destructor(_Tp)))>
struct __constructor : __unmanaged {};
template <class _Tp, bool _Always> struct __constructor<_Tp, _Always, true> : __managed<_Tp, __by_default> {};

template <class _Tp, bool _Always, class _Element = __remove_all_extents(_Tp),
          bool = __is_constructible(_Element, const _Element &) &&
                 (!__has_trivial_copy(_Element) || (_Always && !__has_trivial_destructor(_Element)))>
struct __copier : __unmanaged {};
template <class _Tp, bool _Always, class _Element>
struct __copier<_Tp, _Always, _Element, true> : __managed<_Tp, __by_copying> {};

template <class _Tp, bool _Always> __constructor<_Tp, _Always> __constructor_of(__destroying<_Always>, const volatile _Tp *);
__unmanaged __constructor_of(...);
template <class _Tp, bool _Always> __copier<_Tp, _Always> __copier_of(__destroying<_Always>, const volatile _Tp *);
__unmanaged __copier_of(...);

}
