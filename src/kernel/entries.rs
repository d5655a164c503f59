//! The functions of `kernels/host/`, generated from their headers.
#![allow(unsafe_code, non_camel_case_types, reason = "this is a C boundary")]

use super::layout::*;

include!(concat!(env!("OUT_DIR"), "/entries.rs"));
