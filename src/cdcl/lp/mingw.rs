//! The destructors of HiGHS's thread-local objects, under MinGW.
//!
//! GCC's C++ library may run them after it has freed their storage, and so corrupt the heap when a
//! thread that has solved an LP ends. Rust's own run sooner, so they are handed to those.
#![allow(unsafe_code, reason = "this is a C boundary")]

use std::cell::RefCell;
use std::ffi::{c_int, c_void};

type Destructor = unsafe extern "C" fn(*mut c_void);

struct Objects(RefCell<Vec<(Destructor, *mut c_void)>>);

impl Drop for Objects {
    fn drop(&mut self) {
        while let Some((destroy, object)) = self.0.get_mut().pop() {
            // SAFETY: C++ asked for this call, on this thread and in this order.
            unsafe { destroy(object) }
        }
    }
}

thread_local!(static OBJECTS: Objects = const { Objects(RefCell::new(Vec::new())) });

/// The compiler calls this as it makes such an object. It takes the place of the library's own.
#[unsafe(no_mangle)]
extern "C" fn __cxa_thread_atexit(destroy: Destructor, object: *mut c_void, _: *mut ()) -> c_int {
    OBJECTS.try_with(|objects| objects.0.borrow_mut().push((destroy, object))).map_or(-1, |()| 0)
}
