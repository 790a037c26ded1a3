//! Turns marked IR into host code, plans and kernels.
