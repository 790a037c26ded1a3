// Stands in front of each of CUDA's headers that would take __NVCOMPILER to mean nvc++'s own language extensions.
// The driver puts the header's name in place of HEADER.
#pragma GCC system_header
#if __has_include_next(<HEADER>)
#pragma push_macro("__NVCOMPILER")
#undef __NVCOMPILER
#include_next <HEADER>
#pragma pop_macro("__NVCOMPILER")
#endif
