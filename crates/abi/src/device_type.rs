//! The values of `acc_device_t`.

pub const NONE: i32 = 0;
pub const DEFAULT: i32 = 1;
pub const HOST: i32 = 2;
pub const NOT_HOST: i32 = 3;
pub const NVIDIA: i32 = 4;
pub const RADEON: i32 = 5;
pub const CURRENT: i32 = 10;
