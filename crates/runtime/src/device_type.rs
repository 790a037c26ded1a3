//! The values of `acc_device_t`, as the routines and the callbacks have them.

use std::ffi::c_int;

use gangway_abi::{Target, device_type};

use crate::error::{Code, Error, Result};
use crate::select;

/// An `acc_device_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct DeviceType(pub c_int);

impl DeviceType {
    pub const NONE: DeviceType = DeviceType(device_type::NONE);
    pub const DEFAULT: DeviceType = DeviceType(device_type::DEFAULT);
    pub const HOST: DeviceType = DeviceType(device_type::HOST);
    pub const NOT_HOST: DeviceType = DeviceType(device_type::NOT_HOST);
    pub const NVIDIA: DeviceType = DeviceType(device_type::NVIDIA);
    pub const RADEON: DeviceType = DeviceType(device_type::RADEON);
    pub const CURRENT: DeviceType = DeviceType(device_type::CURRENT);

    pub fn of(target: Target) -> DeviceType {
        if target.shares_memory() { DeviceType::HOST } else { DeviceType::NVIDIA }
    }

    pub fn target(self) -> Result<Target> {
        match self {
            DeviceType::NONE | DeviceType::CURRENT => select::target(),
            DeviceType::DEFAULT => select::default_target(),
            DeviceType::HOST => select::target_of_kind(true),
            DeviceType::NOT_HOST | DeviceType::NVIDIA => select::target_of_kind(false),
            _ => Err(Error::new("there is no device of the type that is asked for")
                .code(Code::DeviceTypeUnavailable)
                .fix("ask for acc_device_nvidia or acc_device_host")),
        }
    }

    /// Programs start and stop `acc_device_nvidia` without asking whether there is one. That is `None` here, so that
    /// where they would run anyway, they still do.
    pub fn target_if_any(self) -> Result<Option<Target>> {
        if matches!(self, DeviceType::NOT_HOST | DeviceType::NVIDIA) {
            Ok(self.target().ok())
        } else {
            self.target().map(Some).or_else(|error| match self {
                DeviceType::NONE | DeviceType::CURRENT | DeviceType::DEFAULT => Err(error),
                _ => error.excuse().map(|()| None),
            })
        }
    }
}
